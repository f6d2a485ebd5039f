/** TODO */
@NullMarked
package fairlead.agent.core.fields;

import org.jspecify.annotations.NullMarked;
