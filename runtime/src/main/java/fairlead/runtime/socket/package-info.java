/** Addresses to listen on, and the connection between the manager and an agent. */
@NullMarked
package fairlead.runtime.socket;

import org.jspecify.annotations.NullMarked;
