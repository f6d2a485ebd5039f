/** Pure rules that validate queues, flavors and workers. */
@NullMarked
package fairlead.manager.webhook.queues;

import org.jspecify.annotations.NullMarked;
