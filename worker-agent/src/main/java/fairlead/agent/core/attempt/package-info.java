/** The life of one attempt on the worker: its state, its next request and its report. */
@NullMarked
package fairlead.agent.core.attempt;

import org.jspecify.annotations.NullMarked;
