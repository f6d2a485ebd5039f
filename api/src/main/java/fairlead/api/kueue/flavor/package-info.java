/** TODO */
@NullMarked
package fairlead.api.kueue.flavor;

import org.jspecify.annotations.NullMarked;
