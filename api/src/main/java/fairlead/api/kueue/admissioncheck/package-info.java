/** AdmissionCheck, and the MultiKueue kinds that configure the check which dispatches to workers. */
@NullMarked
package fairlead.api.kueue.admissioncheck;

import org.jspecify.annotations.NullMarked;
