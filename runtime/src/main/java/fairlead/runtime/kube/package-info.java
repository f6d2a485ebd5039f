/** The Kubernetes client of every program, with its list-and-watch, on fabric8's HTTP client. */
@NullMarked
package fairlead.runtime.kube;

import org.jspecify.annotations.NullMarked;
