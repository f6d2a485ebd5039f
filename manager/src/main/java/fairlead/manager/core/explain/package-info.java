/** Tells users why workloads wait: in stored conditions, and in answer to their questions. */
@NullMarked
package fairlead.manager.core.explain;

import org.jspecify.annotations.NullMarked;
