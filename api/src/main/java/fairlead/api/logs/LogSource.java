package fairlead.api.logs;

import java.util.Map;

/** One run of one container, and how to ask its API server for the log. */
public record LogSource(
        String pod, String podUid, String container, Map<String, String> parameters, LineBuffer.Layout layout) {
    /** As in kubectl's prefix. */
    @Override
    public String toString() {
        return "pod/" + pod + "/" + container;
    }
}
