/** Finds the Secret, ConfigMap, claim or ServiceAccount that keeps an attempt's pods from starting. */
@NullMarked
package fairlead.agent.core.missing;

import org.jspecify.annotations.NullMarked;
