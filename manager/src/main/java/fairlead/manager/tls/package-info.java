/** The manager's certificates: issuing or reading them, rotating them, and verifying those of peers. */
@NullMarked
package fairlead.manager.tls;

import org.jspecify.annotations.NullMarked;
