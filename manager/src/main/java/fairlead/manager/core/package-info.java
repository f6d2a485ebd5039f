/** The manager's state, on one thread: events and a time go in, effects come out. */
@NullMarked
package fairlead.manager.core;

import org.jspecify.annotations.NullMarked;
