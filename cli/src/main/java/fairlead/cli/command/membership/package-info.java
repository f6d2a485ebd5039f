/** The commands join and leave, which add a worker to a hub and remove it. */
@NullMarked
package fairlead.cli.command.membership;

import org.jspecify.annotations.NullMarked;
