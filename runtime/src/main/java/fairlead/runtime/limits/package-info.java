/** The timeouts and thresholds of the code that all programs share. */
@NullMarked
package fairlead.runtime.limits;

import org.jspecify.annotations.NullMarked;
