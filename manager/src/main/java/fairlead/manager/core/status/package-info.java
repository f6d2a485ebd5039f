/**
 * What the core reports about queues and clusters: their statuses, their in-use finalizers, and the running totals
 * behind both the statuses and the metrics.
 */
@NullMarked
package fairlead.manager.core.status;

import org.jspecify.annotations.NullMarked;
