package fairlead.api.kube;

import fairlead.api.Attempt;
import fairlead.api.Names;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Finds the pods of an attempt: list by the labels, and keep the pods that match.
 *
 * @param inherited the attempt if Kueue started it, since its pods then share their labels with other jobs' pods
 */
public record PodSelector(String labels, Optional<Attempt> inherited) {

    /** Selects the pods that Kueue admitted on the hub itself. */
    public static final String INHERITED_ON_HUB =
            "%s,!%s,!%s".formatted(Names.KUEUE_POD_SET_LABEL, Names.WORKLOAD_UID_LABEL, Attempt.KUEUE_WORKER_POD_LABEL);

    /** What the pods of an attempt on a worker all carry. */
    public static Map<String, String> labelsOnWorker(Attempt attempt, String origin) {
        return attempt.isInherited() ? Map.of(Attempt.KUEUE_WORKER_POD_LABEL, "true") : attempt.labels(origin);
    }

    public static PodSelector onWorker(Attempt attempt, String origin) {
        return new PodSelector(
                labelsOnWorker(attempt, origin).entrySet().stream()
                        .map(label -> label.getKey() + "=" + label.getValue())
                        .collect(Collectors.joining(",")),
                Optional.of(attempt).filter(Attempt::isInherited));
    }

    /** For a Workload that runs on the hub itself. */
    public static PodSelector onHub(JsonNode workload) {
        Meta meta = Meta.of(workload);
        String adopted = Conditions.of(workload.path("status")).message("Adopted");
        String prefix = Attempt.adoptionPrefix(meta.uid());
        String uid = adopted.startsWith(prefix) ? adopted.substring(prefix.length()) : meta.uid();
        Attempt first = new Attempt(uid, 1);
        // The move labels the pods of a group or a StatefulSet, and the manager those that come later.
        return first.isInherited()
                        && !meta.annotations().containsKey(Names.GROUP_WORKLOAD_ANNOTATION)
                        && workload.at("/status/schedulingStats/evictions").isEmpty()
                ? new PodSelector(INHERITED_ON_HUB, Optional.of(first))
                : new PodSelector(
                        "%s=%s,!%s".formatted(Names.WORKLOAD_UID_LABEL, uid, Names.ORIGIN_LABEL), Optional.empty());
    }

    /** Whether a pod that has the labels is the attempt's. */
    public boolean matches(JsonNode pod) {
        return inherited.isEmpty()
                || inherited.equals(Attempt.inheritedBy(ObjectKey.of(pod).namespace(), pod.path("metadata")));
    }
}
