/** The pods of an attempt: how many have a node, what holds them up, and which failed first. */
@NullMarked
package fairlead.agent.core.pods;

import org.jspecify.annotations.NullMarked;
