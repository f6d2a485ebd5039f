/** What a scenario sees of a fleet, whether it runs in the sandbox or on kind. */
@NullMarked
package fairlead.sandbox;

import org.jspecify.annotations.NullMarked;
