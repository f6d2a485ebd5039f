/** The hub's queue objects, resolved into what the scheduler works with. Pure. */
@NullMarked
package fairlead.manager.queues;

import org.jspecify.annotations.NullMarked;
