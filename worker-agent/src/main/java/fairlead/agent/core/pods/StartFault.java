package fairlead.agent.core.pods;

import fairlead.api.protocol.AttemptReport;
import org.jspecify.annotations.Nullable;

/**
 * Why an attempt's pods will not start, however long it waits.
 *
 * @param fault null if they lack an object, which the note names
 */
record StartFault(String note, AttemptReport.@Nullable Fault fault) {
    static StartFault missing(String note) {
        return new StartFault(note, null);
    }
}
