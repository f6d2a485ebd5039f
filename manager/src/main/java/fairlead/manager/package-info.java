/** The manager program, which wires the other packages together. */
@NullMarked
package fairlead.manager;

import org.jspecify.annotations.NullMarked;
