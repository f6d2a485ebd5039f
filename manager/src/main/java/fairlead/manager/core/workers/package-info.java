/**
 * The registered worker clusters: their sessions, what they report, when they count as lost, and the copies on them
 * that no Workload accounts for.
 */
@NullMarked
package fairlead.manager.core.workers;

import org.jspecify.annotations.NullMarked;
