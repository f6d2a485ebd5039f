/** Answers the aggregated API's questions about queues and waiting jobs. */
@NullMarked
package fairlead.manager.inspect;

import org.jspecify.annotations.NullMarked;
