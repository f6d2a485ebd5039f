/** Takes away what a manager leaves on its hub. It runs once, on the main thread, and so may block. */
@NullMarked
package fairlead.manager.uninstall;

import org.jspecify.annotations.NullMarked;
