/** Reads and validates Kueue's Configuration file. */
@NullMarked
package fairlead.manager.config;

import org.jspecify.annotations.NullMarked;
