/** The agent's program and its I/O: dialling the hub, and driving a session on the worker. */
@NullMarked
package fairlead.agent;

import org.jspecify.annotations.NullMarked;
