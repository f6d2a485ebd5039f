/** Names and small values that every part of Fairlead shares. */
@NullMarked
package fairlead.api;

import org.jspecify.annotations.NullMarked;
