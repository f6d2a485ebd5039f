/** TODO */
@NullMarked
package fairlead.cli.command.jobs;

import org.jspecify.annotations.NullMarked;
