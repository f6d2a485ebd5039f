/** The commands that change the fleet: a first queue, and workers that join, pause and leave. */
@NullMarked
package fairlead.cli.fleet;

import org.jspecify.annotations.NullMarked;
