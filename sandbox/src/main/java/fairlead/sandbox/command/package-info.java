/** The program behind make demo, make up and make down. */
@NullMarked
package fairlead.sandbox.command;

import org.jspecify.annotations.NullMarked;
