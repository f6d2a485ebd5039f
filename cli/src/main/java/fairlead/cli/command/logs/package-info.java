/** The command logs, which reads a job's log from a worker or from the hub's own pods. */
@NullMarked
package fairlead.cli.command.logs;

import org.jspecify.annotations.NullMarked;
