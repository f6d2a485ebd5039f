/** Quota, flavors and placement, decided together. Pure: no client, no clock. */
@NullMarked
package fairlead.manager.scheduler;

import org.jspecify.annotations.NullMarked;
