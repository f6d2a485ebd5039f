/**
 * The state machine of one workload. {@link fairlead.manager.lifecycle.WorkloadPhase} lists the states, and each state
 * says what to write next and what to claim from the scheduler. Everything here is a pure function of its input.
 */
@NullMarked
package fairlead.manager.lifecycle;

import org.jspecify.annotations.NullMarked;
