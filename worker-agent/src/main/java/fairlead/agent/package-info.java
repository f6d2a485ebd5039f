/** The agent: one worker cluster's side of a session, and the program that dials in. */
@NullMarked
package fairlead.agent;

import org.jspecify.annotations.NullMarked;
