/** What a CRD schema can say and fabric8's annotations cannot. */
@NullMarked
package fairlead.api.kueue.schema;

import org.jspecify.annotations.NullMarked;
