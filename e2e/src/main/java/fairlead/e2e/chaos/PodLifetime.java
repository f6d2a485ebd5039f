package fairlead.e2e.chaos;

import fairlead.api.Json;
import fairlead.sandbox.cluster.AuditLog.Write;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * One pod, from its creation to its end.
 *
 * @param copy the cluster and the UID of the Job there that made it
 * @param index empty unless its Job is Indexed
 * @param end {@link Instant#MAX} while it lives
 */
record PodLifetime(String job, String copy, String index, Instant start, Instant end, boolean succeeded) {
    /**
     * Each audit entry holds the whole pod, so the next entry makes up for any that a killed API server did not log.
     */
    static List<PodLifetime> in(String cluster, List<Write> auditLog) {
        Map<String, PodLifetime> byUid = new LinkedHashMap<>();
        for (Write write : auditLog) {
            if (write.succeeded() && !write.pod().isMissingNode()) {
                byUid.merge(Json.text(write.pod().at("/metadata/uid")), seenIn(cluster, write), PodLifetime::with);
            }
        }
        return List.copyOf(byUid.values());
    }

    /**
     * How many pods lived just after each began, at one CPU a pod. Two pods of one copy for the same index count once: a
     * worker's own Job controller may make a second when its API server loses an answer.
     */
    static List<UsageSample> usage(List<PodLifetime> pods) {
        return pods.stream()
                .map(pod -> new UsageSample(pod.start, livingAt(pod.start, pods), pod.job))
                .toList();
    }

    private static int livingAt(Instant time, List<PodLifetime> pods) {
        return (int) pods.stream()
                .filter(pod -> !pod.start.isAfter(time) && pod.end.isAfter(time))
                .map(pod -> List.of(pod.copy, pod.index))
                .distinct()
                .count();
    }

    boolean overlaps(PodLifetime other) {
        return start.isBefore(other.end) && other.start.isBefore(end);
    }

    private static PodLifetime seenIn(String cluster, Write write) {
        JsonNode pod = write.pod();
        JsonNode labels = pod.at("/metadata/labels");
        String phase = Json.text(pod.at("/status/phase"));
        // A deleted pod runs on until its node has stopped it.
        boolean over = phase.equals("Succeeded")
                || phase.equals("Failed")
                || (pod.path("metadata").has("deletionTimestamp")
                        && !pod.path("spec").has("nodeName"));
        return new PodLifetime(
                Json.text(labels.path("batch.kubernetes.io/job-name")),
                cluster + "/" + Json.text(labels.path("batch.kubernetes.io/controller-uid")),
                Json.text(labels.path("batch.kubernetes.io/job-completion-index")),
                write.time(),
                over ? write.time() : Instant.MAX,
                phase.equals("Succeeded"));
    }

    private PodLifetime with(PodLifetime other) {
        return new PodLifetime(
                job,
                copy,
                index,
                Collections.min(List.of(start, other.start)),
                Collections.min(List.of(end, other.end)),
                succeeded || other.succeeded);
    }
}
