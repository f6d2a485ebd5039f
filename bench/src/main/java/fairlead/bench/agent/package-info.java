/** {@code make bench-agent}: the agent's memory, start and idle traffic, and how soon the CLI answers. */
@NullMarked
package fairlead.bench.agent;

import org.jspecify.annotations.NullMarked;
