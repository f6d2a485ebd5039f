/**
 * The scheduler's whole state as one immutable, versioned value: {@link fairlead.manager.scheduler.snapshot.Snapshot}.
 * Any thread may read a snapshot. A change gives a new one, which shares all that is the same.
 */
@NullMarked
package fairlead.manager.scheduler.snapshot;

import org.jspecify.annotations.NullMarked;
