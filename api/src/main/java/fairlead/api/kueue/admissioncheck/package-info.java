/** TODO */
@NullMarked
package fairlead.api.kueue.admissioncheck;

import org.jspecify.annotations.NullMarked;
