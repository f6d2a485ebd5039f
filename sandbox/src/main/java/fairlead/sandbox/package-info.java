/** The view of a fleet that end-to-end tests use, whether it runs in the sandbox or on real clusters. */
@NullMarked
package fairlead.sandbox;

import org.jspecify.annotations.NullMarked;
