/** Turns an admitted job into what runs, on a worker or on the hub, and compares and reads the result. */
@NullMarked
package fairlead.api.kinds.copy;

import org.jspecify.annotations.NullMarked;
