/** {@code make upgrade-test}: a sandbox that runs the last release is upgraded to this build under running jobs. */
@NullMarked
package fairlead.e2e.upgrade;

import org.jspecify.annotations.NullMarked;
