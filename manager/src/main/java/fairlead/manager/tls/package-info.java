/** Keys and certificates, as values. No I/O. */
@NullMarked
package fairlead.manager.tls;

import org.jspecify.annotations.NullMarked;
