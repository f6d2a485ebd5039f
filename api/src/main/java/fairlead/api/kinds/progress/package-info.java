/** TODO */
@NullMarked
package fairlead.api.kinds.progress;

import org.jspecify.annotations.NullMarked;
