/** Processes, ports and files on this machine, and the promise that none is left behind. */
@NullMarked
package fairlead.e2e.host;

import org.jspecify.annotations.NullMarked;
