/** Reads the logs of an attempt's pods for the manager, no faster than the manager grants. */
@NullMarked
package fairlead.agent.logs;

import org.jspecify.annotations.NullMarked;
