/** TODO */
@NullMarked
package fairlead.manager.webhook.jobs;

import org.jspecify.annotations.NullMarked;
