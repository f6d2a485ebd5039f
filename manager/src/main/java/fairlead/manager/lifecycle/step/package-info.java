/** What a phase can ask for: writes to the hub, orders to a worker, and events on the job. */
@NullMarked
package fairlead.manager.lifecycle.step;

import org.jspecify.annotations.NullMarked;
