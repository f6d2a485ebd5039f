/** Simulated CRDs and operators for other projects' job kinds. They share no code with Fairlead's description of those kinds, so they test that description. */
@NullMarked
package fairlead.sandbox.operators;

import org.jspecify.annotations.NullMarked;
