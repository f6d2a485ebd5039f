/** TODO */
@NullMarked
package fairlead.runtime.process;

import org.jspecify.annotations.NullMarked;
