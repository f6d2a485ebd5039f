/** The dashboard: a watch of each kind keeps the {@code Board} current, and the {@code PageServer} sends it to tabs. */
@NullMarked
package fairlead.cli.dashboard;

import org.jspecify.annotations.NullMarked;
