/** TODO */
@NullMarked
package fairlead.manager.webhook.server;

import org.jspecify.annotations.NullMarked;
