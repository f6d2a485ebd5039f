/** Admission and conversion webhooks. */
@NullMarked
package fairlead.manager.webhook;

import org.jspecify.annotations.NullMarked;
