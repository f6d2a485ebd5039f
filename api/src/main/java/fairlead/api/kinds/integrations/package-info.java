/** The built-in kinds of job, and the registry that holds them with the kinds that users describe. */
@NullMarked
package fairlead.api.kinds.integrations;

import org.jspecify.annotations.NullMarked;
