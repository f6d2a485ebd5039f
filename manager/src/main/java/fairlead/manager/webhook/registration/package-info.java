/** TODO */
@NullMarked
package fairlead.manager.webhook.registration;

import org.jspecify.annotations.NullMarked;
