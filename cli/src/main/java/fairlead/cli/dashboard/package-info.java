/**
 * The dashboard. A {@link fairlead.cli.dashboard.Follower} for each kind keeps the {@link fairlead.cli.dashboard.Board}
 * in step with the hub, and the {@link fairlead.cli.dashboard.PageServer} sends each tab what it has not seen.
 */
@NullMarked
package fairlead.cli.dashboard;

import org.jspecify.annotations.NullMarked;
