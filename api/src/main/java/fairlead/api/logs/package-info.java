/** Which logs of a job to read, and the form in which they travel. The agent and the CLI share it. */
@NullMarked
package fairlead.api.logs;

import org.jspecify.annotations.NullMarked;
