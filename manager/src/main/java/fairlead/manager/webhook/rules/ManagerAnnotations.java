package fairlead.manager.webhook.rules;

import fairlead.api.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The annotations in which Fairlead keeps its state on a hub job. */
final class ManagerAnnotations {
    /** Only the manager sets these. A user's write can neither add nor remove them. */
    static final List<String> PROTECTED = List.of(
            Names.STARTED_ANNOTATION, Names.HELD_ANNOTATION, Names.INJECTED_ANNOTATION, Names.CARRIED_OVER_ANNOTATION);

    /** A restore must keep these. A patch may remove them, but a manifest that merely lacks them does not. */
    static final List<String> RESTORABLE = List.of(
            Names.LAST_ATTEMPT_ANNOTATION,
            Names.DEACTIVATED_ANNOTATION,
            Names.MANIFEST_GATES_ANNOTATION,
            Names.ADMITTED_SIZE_ANNOTATION,
            Names.REFUNDED_RETRIES_ANNOTATION);

    private ManagerAnnotations() {}

    static boolean includes(String key) {
        return PROTECTED.contains(key)
                || RESTORABLE.contains(key)
                || key.equals(Names.MANIFEST_SUSPEND_ANNOTATION)
                || key.equals(Names.TAKEOVER_ANNOTATION)
                || key.equals(Names.SUBMITTER_ANNOTATION);
    }

    /** A copy of the job in which each of the keys has its value in {@code values}, or is absent. */
    static ObjectNode replace(ObjectNode job, List<String> keys, Map<String, String> values) {
        ObjectNode result = job.deepCopy();
        for (String key : keys) {
            if (values.containsKey(key)) {
                result.withObject("/metadata/annotations").put(key, values.get(key));
            } else if (result.at("/metadata/annotations") instanceof ObjectNode present) {
                present.remove(key);
            }
        }
        return result;
    }

    static ObjectNode replace(ObjectNode job, String key, Optional<String> value) {
        return replace(job, List.of(key), value.map(text -> Map.of(key, text)).orElse(Map.of()));
    }
}
