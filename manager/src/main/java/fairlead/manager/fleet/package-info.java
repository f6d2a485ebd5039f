/** Sessions with the workers: agents that dial in, and the in-process agent behind a kubeconfig. */
@NullMarked
package fairlead.manager.fleet;

import org.jspecify.annotations.NullMarked;
