/** Processes, ports and files on the local machine. No process or scratch file outlives the JVM. */
@NullMarked
package fairlead.sandbox.host;

import org.jspecify.annotations.NullMarked;
