/** The life of one attempt on the worker: its state, its next request, its report and its removal. */
@NullMarked
package fairlead.agent.core.attempt;

import org.jspecify.annotations.NullMarked;
