/**
 * The state machine of one workload. {@link fairlead.manager.lifecycle.WorkloadPhase} lists the states, and each state
 * says what to write next and what to claim from the scheduler. The other classes are the rules that several states
 * share. Everything here is a pure function of a {@link fairlead.manager.lifecycle.ReconcileInput}.
 */
@NullMarked
package fairlead.manager.lifecycle;

import org.jspecify.annotations.NullMarked;
