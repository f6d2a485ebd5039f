/** Pure rules that default and validate jobs. */
@NullMarked
package fairlead.manager.webhook.jobs;

import org.jspecify.annotations.NullMarked;
