/** Turns the hub's objects into the JSON rows that the dashboard's page shows. */
@NullMarked
package fairlead.cli.dashboard.rows;

import org.jspecify.annotations.NullMarked;
