/** Everything that a workload's next step depends on, as immutable values. */
@NullMarked
package fairlead.manager.lifecycle.input;

import org.jspecify.annotations.NullMarked;
