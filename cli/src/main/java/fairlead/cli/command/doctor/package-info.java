/** Looks a hub over for what keeps jobs from running. */
@NullMarked
package fairlead.cli.command.doctor;

import org.jspecify.annotations.NullMarked;
