/** TODO */
@NullMarked
package fairlead.manager.core.explain;

import org.jspecify.annotations.NullMarked;
