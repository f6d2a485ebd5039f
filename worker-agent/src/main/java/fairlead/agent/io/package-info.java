/** The edges that agent and manager share: API client, lease, channel and process plumbing. */
@NullMarked
package fairlead.agent.io;

import org.jspecify.annotations.NullMarked;
