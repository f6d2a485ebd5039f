/** One real control plane on loopback: its processes, credentials and audit log. */
@NullMarked
package fairlead.sandbox.cluster;

import org.jspecify.annotations.NullMarked;
