package fairlead.api.faults;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.NodeFault.Cause;
import fairlead.api.protocol.NodeFault.Losses;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A bound pod that has failed or is being deleted. Times are epoch seconds.
 *
 * @param index its completion index; empty if it has none
 * @param at when its first container failed, or when it was deleted
 * @param deleted whether a deletion ended it, and not a failure
 * @param terminal whether its phase is Failed, which is when a podFailurePolicy applies
 * @param disruption what the pod's own status says of its node
 * @param exitCodes by container, those other than 0
 * @param conditions by type, the status
 */
public record PodEnd(
        String uid,
        String name,
        String podSet,
        String node,
        String index,
        long created,
        long at,
        boolean deleted,
        boolean terminal,
        @Nullable Disruption disruption,
        Map<String, Integer> exitCodes,
        Map<String, String> conditions) {

    public static final String TARGET = "DisruptionTarget";

    /** The control plane's reasons for DisruptionTarget. PreemptionByScheduler is left out, since no node is at fault. */
    private static final Map<String, Cause> DELETIONS = Map.of(
            "EvictionByEvictionAPI", Cause.DRAINED,
            "DeletionByTaintManager", Cause.FAILED,
            "DeletionByDeviceTaintManager", Cause.FAILED,
            "DeletionByPodGC", Cause.RECLAIMED);

    /** The kubelet's reasons for a pod that its shutdown has ended or refused, and for one whose devices are unhealthy. */
    private static final Map<String, Cause> BY_KUBELET = Map.of(
            "Terminated", Cause.RECLAIMED,
            "NodeShutdown", Cause.RECLAIMED,
            "UnexpectedAdmissionError", Cause.FAILED);

    public static Optional<PodEnd> of(JsonNode pod) {
        String phase = Json.text(pod.at("/status/phase"));
        String node = Json.text(pod.at("/spec/nodeName"));
        boolean terminal = phase.equals("Failed");
        OptionalLong deletion = seconds(pod.at("/metadata/deletionTimestamp")).stream()
                .map(end -> end - pod.at("/metadata/deletionGracePeriodSeconds").asLong(0))
                .findFirst();
        if (node.isEmpty() || phase.equals("Succeeded") || (!terminal && deletion.isEmpty())) {
            return Optional.empty();
        }
        Meta meta = Meta.of(pod);
        Map<String, Integer> exitCodes = new HashMap<>();
        List<JsonNode> failed = Stream.of("/status/initContainerStatuses", "/status/containerStatuses")
                .flatMap(path -> pod.at(path).valueStream())
                .filter(container -> container.at("/state/terminated/exitCode").asInt(0) != 0)
                .toList();
        failed.forEach(container -> exitCodes.put(
                Json.text(container.path("name")),
                container.at("/state/terminated/exitCode").asInt(0)));
        Map<String, String> conditions = new HashMap<>();
        pod.at("/status/conditions")
                .forEach(each -> conditions.put(Json.text(each.path("type")), Json.text(each.path("status"))));

        JsonNode target = Conditions.of(pod.path("status")).find(TARGET);
        OptionalLong targeted = seconds(target.path("lastTransitionTime"));
        OptionalLong exit = failed.stream()
                .flatMapToLong(container -> seconds(container.at("/state/terminated/finishedAt")).stream())
                .min();
        Optional<Cause> removal = Optional.ofNullable(DELETIONS.get(Json.text(target.path("reason"))))
                .filter(any -> "True".equals(conditions.get(TARGET)));
        // The kubelet's last delete moves the deletionTimestamp, so only the condition's time can be compared with an
        // exit.
        boolean isTimed = removal.isPresent() && targeted.isPresent();
        OptionalLong removed = isTimed ? targeted : deletion;
        // A drain also evicts the pods that had failed before it.
        boolean hadFailed = isTimed && terminal && exit.orElse(Long.MAX_VALUE) < targeted.getAsLong();
        boolean deleted = removed.isPresent() && !hadFailed;
        long created = meta.created().getEpochSecond();
        long at = deleted ? removed.getAsLong() : exit.orElse(targeted.orElse(created));
        return Optional.of(new PodEnd(
                meta.uid(),
                meta.name(),
                Attempt.podSetOf(meta.labels()),
                node,
                meta.annotations().getOrDefault("batch.kubernetes.io/job-completion-index", ""),
                created,
                at,
                deleted,
                terminal,
                removal.filter(any -> deleted)
                        .map(cause -> new Disruption(cause, Json.text(target.path("reason")), at))
                        .or(() -> byKubelet(pod.path("status"), failed, at).filter(any -> terminal))
                        .orElse(null),
                Map.copyOf(exitCodes),
                Map.copyOf(conditions)));
    }

    /** Whether it ran beside the lost pods and ended soon after, as the ranks of a gang do. */
    public boolean follows(Losses losses) {
        return created <= losses.last() && at >= losses.since() && losses.explains(at);
    }

    private static Optional<Disruption> byKubelet(JsonNode status, List<JsonNode> failedContainers, long at) {
        String reason = Json.text(status.path("reason"));
        if (reason.equals("Evicted")) {
            return Optional.of(new Disruption(Cause.FAILED, "Evicted under node pressure", at))
                    .filter(any -> isBystander(Json.text(status.path("message"))));
        }
        // After a reboot, containerd gives this end to the containers that were running.
        if (failedContainers.stream()
                .map(container -> container.at("/state/terminated"))
                .anyMatch(end -> Json.text(end.path("reason")).equals("Unknown")
                        && end.path("exitCode").asInt(0) == 255)) {
            return Optional.of(new Disruption(Cause.FAILED, "its containers were lost in a restart", at));
        }
        return Optional.ofNullable(BY_KUBELET.get(reason)).map(cause -> new Disruption(cause, reason, at));
    }

    /**
     * Only its message tells why the kubelet evicted a pod. It does not blame the node if the pod passed a limit, and it
     * says "was using" of a pod that took more than it requested of what the node lacked.
     */
    private static boolean isBystander(String message) {
        return (message.contains("The node was low on resource") || message.contains("The node had condition"))
                && !message.contains(" was using ");
    }

    private static OptionalLong seconds(JsonNode timestamp) {
        return Conditions.parseTime(Json.text(timestamp)).stream()
                .mapToLong(Instant::getEpochSecond)
                .findFirst();
    }
}
