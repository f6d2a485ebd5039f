/** TODO */
@NullMarked
package fairlead.manager.lifecycle.model;

import org.jspecify.annotations.NullMarked;
