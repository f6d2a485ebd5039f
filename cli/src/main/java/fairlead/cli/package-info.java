/** The fairlead command, which reads the hub through the user's own kubeconfig. */
@NullMarked
package fairlead.cli;

import org.jspecify.annotations.NullMarked;
