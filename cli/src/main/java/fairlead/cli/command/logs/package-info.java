/** {@code fairlead logs}. */
@NullMarked
package fairlead.cli.command.logs;

import org.jspecify.annotations.NullMarked;
