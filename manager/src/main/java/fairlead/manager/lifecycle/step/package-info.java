/** TODO */
@NullMarked
package fairlead.manager.lifecycle.step;

import org.jspecify.annotations.NullMarked;
