/** TODO */
@NullMarked
package fairlead.runtime.socket;

import org.jspecify.annotations.NullMarked;
