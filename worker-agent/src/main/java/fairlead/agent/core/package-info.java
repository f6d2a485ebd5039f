/**
 * The agent's decisions: events and a time go in, and requests and messages come out. Start at {@code AgentSession}.
 */
@NullMarked
package fairlead.agent.core;

import org.jspecify.annotations.NullMarked;
