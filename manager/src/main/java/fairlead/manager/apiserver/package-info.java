/** The server behind the hub's aggregation layer: who calls, whether they may, and the answers about waiting jobs. */
@NullMarked
package fairlead.manager.apiserver;

import org.jspecify.annotations.NullMarked;
