/** TODO */
@NullMarked
package fairlead.manager.core.workloads;

import org.jspecify.annotations.NullMarked;
