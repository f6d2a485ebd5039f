/** Checks with dry runs that the worker keeps every field that a job uses. */
@NullMarked
package fairlead.agent.core.fields;

import org.jspecify.annotations.NullMarked;
