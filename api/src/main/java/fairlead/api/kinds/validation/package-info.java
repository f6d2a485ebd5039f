/** The checks on a job that both the webhook and the core make. */
@NullMarked
package fairlead.api.kinds.validation;

import org.jspecify.annotations.NullMarked;
