/** The webhook configurations and the admission policy that the manager installs on the hub. */
@NullMarked
package fairlead.manager.webhook.registration;

import org.jspecify.annotations.NullMarked;
