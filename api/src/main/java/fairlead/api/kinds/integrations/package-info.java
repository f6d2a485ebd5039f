/** TODO */
@NullMarked
package fairlead.api.kinds.integrations;

import org.jspecify.annotations.NullMarked;
