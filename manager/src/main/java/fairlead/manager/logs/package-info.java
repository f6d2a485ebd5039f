/** Serves the logs of jobs from their workers, and keeps the last lines of those that fail. None of it passes the core. */
@NullMarked
package fairlead.manager.logs;

import org.jspecify.annotations.NullMarked;
