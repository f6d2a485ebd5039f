/** A fleet of loopback control planes with Fairlead installed. */
@NullMarked
package fairlead.e2e.sandbox;

import org.jspecify.annotations.NullMarked;
