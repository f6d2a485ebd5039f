/** The manager's I/O with the hub: watches, writes and what it installs at start. */
@NullMarked
package fairlead.manager.hub;

import org.jspecify.annotations.NullMarked;
