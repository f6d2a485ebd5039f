/** Conversion between the two served versions of Kueue's kinds. */
@NullMarked
package fairlead.api.kueue.conversion;

import org.jspecify.annotations.NullMarked;
