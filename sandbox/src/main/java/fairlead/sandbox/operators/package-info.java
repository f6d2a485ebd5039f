/** Stand-ins for other projects' job CRDs and operators. They share no knowledge of the kinds with Fairlead, and so check it. */
@NullMarked
package fairlead.sandbox.operators;

import org.jspecify.annotations.NullMarked;
