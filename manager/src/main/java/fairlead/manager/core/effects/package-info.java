/** TODO */
@NullMarked
package fairlead.manager.core.effects;

import org.jspecify.annotations.NullMarked;
