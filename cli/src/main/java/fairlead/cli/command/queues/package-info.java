/** TODO */
@NullMarked
package fairlead.cli.command.queues;

import org.jspecify.annotations.NullMarked;
