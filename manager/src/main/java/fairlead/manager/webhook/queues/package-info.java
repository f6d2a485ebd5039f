/** TODO */
@NullMarked
package fairlead.manager.webhook.queues;

import org.jspecify.annotations.NullMarked;
