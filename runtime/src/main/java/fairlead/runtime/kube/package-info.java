/** TODO */
@NullMarked
package fairlead.runtime.kube;

import org.jspecify.annotations.NullMarked;
