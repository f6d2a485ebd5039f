/** The commands that list worker clusters, close them to jobs and empty them. */
@NullMarked
package fairlead.cli.command.clusters;

import org.jspecify.annotations.NullMarked;
