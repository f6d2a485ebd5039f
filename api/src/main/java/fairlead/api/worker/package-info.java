/** WorkerCluster, the one kind that Fairlead adds to Kueue's, and the annotations that steer jobs among workers. */
@NullMarked
package fairlead.api.worker;

import org.jspecify.annotations.NullMarked;
