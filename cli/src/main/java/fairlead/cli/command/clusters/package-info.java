/** TODO */
@NullMarked
package fairlead.cli.command.clusters;

import org.jspecify.annotations.NullMarked;
