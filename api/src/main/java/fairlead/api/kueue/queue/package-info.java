/** ClusterQueue, LocalQueue and Cohort, which hold quota. */
@NullMarked
package fairlead.api.kueue.queue;

import org.jspecify.annotations.NullMarked;
