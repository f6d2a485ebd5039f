/** TODO */
@NullMarked
package fairlead.cli.dashboard.rows;

import org.jspecify.annotations.NullMarked;
