/** TODO */
@NullMarked
package fairlead.api.kinds.validation;

import org.jspecify.annotations.NullMarked;
