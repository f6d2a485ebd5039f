/** The timeouts and thresholds of the command line. */
@NullMarked
package fairlead.cli.limits;

import org.jspecify.annotations.NullMarked;
