/** Sets Logback up to write each record as a line of text or JSON. */
@NullMarked
package fairlead.runtime.logging;

import org.jspecify.annotations.NullMarked;
