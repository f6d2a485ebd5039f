/** Processes, ports and files on this machine, and the promise that none is left behind. */
@NullMarked
package fairlead.sandbox.host;

import org.jspecify.annotations.NullMarked;
