/** {@code fairlead logs}. */
@NullMarked
package fairlead.cli.logs;

import org.jspecify.annotations.NullMarked;
