/** The server behind the hub's aggregation layer: who calls, whether they may, and which manager answers. */
@NullMarked
package fairlead.manager.apiserver;

import org.jspecify.annotations.NullMarked;
