/** The command doctor, which checks a hub for whatever keeps jobs from running. */
@NullMarked
package fairlead.cli.command.doctor;

import org.jspecify.annotations.NullMarked;
