/** TODO */
@NullMarked
package fairlead.api.kueue.queue;

import org.jspecify.annotations.NullMarked;
