/**
 * Remembers the results of pure functions, safely for any thread. These are the only things in a snapshot that a
 * reader writes, and no answer depends on whether a result was remembered.
 */
@NullMarked
package fairlead.manager.scheduler.memo;

import org.jspecify.annotations.NullMarked;
