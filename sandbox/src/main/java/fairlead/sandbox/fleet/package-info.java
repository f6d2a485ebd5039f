/** A fleet of loopback control planes with Fairlead installed. */
@NullMarked
package fairlead.sandbox.fleet;

import org.jspecify.annotations.NullMarked;
