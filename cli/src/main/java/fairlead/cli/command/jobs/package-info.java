/** The commands that list and explain jobs. */
@NullMarked
package fairlead.cli.command.jobs;

import org.jspecify.annotations.NullMarked;
