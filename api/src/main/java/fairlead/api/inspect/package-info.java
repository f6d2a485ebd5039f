/** The aggregated API: what the manager answers from memory, through the hub's API server. */
@NullMarked
package fairlead.api.inspect;

import org.jspecify.annotations.NullMarked;
