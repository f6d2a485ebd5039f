/** TODO */
@NullMarked
package fairlead.cli.command;

import org.jspecify.annotations.NullMarked;
