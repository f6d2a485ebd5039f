/** What Fairlead knows about each kind of job. */
@NullMarked
package fairlead.api.kinds;

import org.jspecify.annotations.NullMarked;
