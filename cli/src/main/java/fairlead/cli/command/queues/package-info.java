/** The commands that list queues and create the first queue. */
@NullMarked
package fairlead.cli.command.queues;

import org.jspecify.annotations.NullMarked;
