/** The next step for one workload, as a pure function of what is stored and reported. */
@NullMarked
package fairlead.manager.lifecycle;

import org.jspecify.annotations.NullMarked;
