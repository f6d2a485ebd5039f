/** TODO */
@NullMarked
package fairlead.manager.webhook.workloads;

import org.jspecify.annotations.NullMarked;
