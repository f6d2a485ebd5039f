/** The program behind make demo, make up and make down. */
@NullMarked
package fairlead.e2e.command;

import org.jspecify.annotations.NullMarked;
