/** TODO */
@NullMarked
package fairlead.manager.lifecycle.history;

import org.jspecify.annotations.NullMarked;
