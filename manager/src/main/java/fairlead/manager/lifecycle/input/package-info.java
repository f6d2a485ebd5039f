/** TODO */
@NullMarked
package fairlead.manager.lifecycle.input;

import org.jspecify.annotations.NullMarked;
