/** What the core asks its edges to do, and the results of the computations among that. */
@NullMarked
package fairlead.manager.core.effects;

import org.jspecify.annotations.NullMarked;
