/** The copy of a job on the worker: its latest version, its result, and the finalizer that guards the result. */
@NullMarked
package fairlead.agent.core.copy;

import org.jspecify.annotations.NullMarked;
