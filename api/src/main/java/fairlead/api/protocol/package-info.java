/** The messages between manager and agent. */
@NullMarked
package fairlead.api.protocol;

import org.jspecify.annotations.NullMarked;
