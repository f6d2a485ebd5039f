package fairlead.manager.lifecycle.pods;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.pods.LiveRecord;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.PodStatuses;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kube.Conditions;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.MemberPod;
import fairlead.manager.lifecycle.step.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Pairs the pods of a dispatched group, StatefulSet or LeaderWorkerSet with those that its worker reports. */
public final class PodMirror {
    private final HubJob job;
    private final Attempt attempt;
    private final String hub;
    private final JsonNode copyStatus;
    private final Map<String, List<ReportedPod>> byName;

    /** {@code hub} is the identity of the cluster that this manager runs on. */
    public PodMirror(HubJob job, Attempt attempt, String hub, JsonNode copyStatus) {
        this.job = job;
        this.attempt = attempt;
        this.hub = hub;
        this.copyStatus = copyStatus;
        this.byName = ReportedPod.in(copyStatus).stream().collect(Collectors.groupingBy(ReportedPod::name));
    }

    /** See {@link PodNames#MEMBER_KEY_ANNOTATION}. */
    String keyOf(MemberPod pod) {
        return hub + "/" + pod.meta().uid();
    }

    /** A pod that was restored from a backup has a new UID, so a copy that another hub has sent goes by its name. */
    Optional<ReportedPod> copyOf(MemberPod pod) {
        return byName.getOrDefault(pod.meta().name(), List.of()).stream()
                .filter(copy -> copy.key().equals(keyOf(pod)) || !copy.key().startsWith(hub + "/"))
                .findFirst();
    }

    /** Whether a member is known to have had a copy under this attempt, and the worker no longer has that. */
    public boolean isAnyMemberLost() {
        return job.isGroup()
                && job.pods().stream()
                        .anyMatch(pod -> pod.isActive()
                                && pod.isOf(attempt.id())
                                && copyOf(pod).isEmpty());
    }

    /** The ids of the reported members that have ended. */
    public List<String> ended() {
        return byName.values().stream()
                .flatMap(List::stream)
                .filter(copy -> PodStatuses.isFinal(copy.status()))
                .map(ReportedPod::id)
                .sorted()
                .toList();
    }

    /** The writes that store how members have ended. */
    public Stream<Step.Write> storeResults(Instant now) {
        return storeResults(now, any -> false);
    }

    /** The same, but for the members that run again in the next attempt. */
    public Stream<Step.Write> storeResults(Instant now, Predicate<ReportedPod> runsAgain) {
        return job.pods().stream()
                .filter(pod -> pod.isActive() && job.isGroup())
                .flatMap(pod -> copyOf(pod)
                        .filter(copy -> PodStatuses.isFinal(copy.status()) && !runsAgain.test(copy))
                        .flatMap(copy -> show(pod, copy, now))
                        .stream());
    }

    /** The writes that bring the hub's pods up to date, results first. They wait for nothing, since there may be many. */
    public Stream<Step.Write> writes(Instant now) {
        if (job.kind() instanceof ReplicatedKind replicated) {
            String live = LiveRecord.digestOf(GatedCopies.live(replicated, job));
            return job.pods().stream()
                    .filter(pod -> pod.isActive() && pod.isGated())
                    .flatMap(pod -> copyOf(pod)
                            .filter(copy -> isOfItsRevision(copy, pod, live))
                            .map(copy -> show(pod, copy, now))
                            .orElseGet(() -> HubPodWrites.status(pod, PodStatuses.idle(pod.object(), now)))
                            .stream())
                    .map(write -> write.about(Step.Topic.POD_STATUS));
        }
        return Stream.concat(
                storeResults(now),
                job.pods().stream()
                        .filter(pod -> pod.isActive() && job.isGroup())
                        .flatMap(
                                pod -> copyOf(pod)
                                        .filter(copy -> !copy.status().isEmpty())
                                        .flatMap(copy -> show(pod, copy, now))
                                        .stream()));
    }

    /** Otherwise the hub would call a rollout complete while the worker still runs the old pods. */
    private boolean isOfItsRevision(ReportedPod copy, MemberPod pod, String live) {
        if (pod.isOf(attempt.id())) {
            return true;
        }
        String latest = Json.text(job.object().at("/status/updateRevision"));
        String revision = pod.meta().labels().getOrDefault(ReplicatedKind.REVISION_LABEL, "");
        boolean isLatest =
                !latest.isEmpty() && !revision.equals(Json.text(job.object().at("/status/currentRevision")));
        return copy.live().equals(live)
                && (!isLatest || copy.revision().equals(Json.text(copyStatus.path("updateRevision"))));
    }

    private Optional<Step.Write> show(MemberPod pod, ReportedPod copy, Instant now) {
        ObjectNode status = PodStatuses.mirrored(pod.object(), copy.status(), now);
        JsonNode mark = pod.conditions()
                .with(PodNames.MIRRORED_CONDITION, true, new Problem("Dispatched", attempt.id()), now)
                .find(PodNames.MIRRORED_CONDITION);
        status.set("conditions", Conditions.of(status).with(mark).toJson());
        return HubPodWrites.status(pod, status).map(write -> write.about(Step.Topic.POD_STATUS));
    }
}
