/** Reaches a cluster with the user's kubeconfig, through the runtime's client, and words its failures for the user. */
@NullMarked
package fairlead.cli.client;

import org.jspecify.annotations.NullMarked;
