/** TODO */
@NullMarked
package fairlead.manager.lifecycle.rules;

import org.jspecify.annotations.NullMarked;
