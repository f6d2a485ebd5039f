/** WorkerCluster, the one kind that Fairlead adds to Kueue's. */
@NullMarked
package fairlead.api.worker;

import org.jspecify.annotations.NullMarked;
