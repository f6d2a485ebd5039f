/** TODO */
@NullMarked
package fairlead.cli.command.membership;

import org.jspecify.annotations.NullMarked;
