/**
 * Remembers the results of pure functions, safely for any thread. A reader writes nothing in a snapshot but such
 * results, and no answer depends on whether one was remembered.
 */
@NullMarked
package fairlead.manager.scheduler.memo;

import org.jspecify.annotations.NullMarked;
