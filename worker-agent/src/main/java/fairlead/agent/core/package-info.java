/** The agent's decisions. Events and a time go in; requests and reports come out. */
@NullMarked
package fairlead.agent.core;

import org.jspecify.annotations.NullMarked;
