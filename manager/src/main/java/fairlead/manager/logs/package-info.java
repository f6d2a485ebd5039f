/** Serves the logs of jobs from their workers, and keeps the last lines of failed jobs. Logs never pass the core. */
@NullMarked
package fairlead.manager.logs;

import org.jspecify.annotations.NullMarked;
