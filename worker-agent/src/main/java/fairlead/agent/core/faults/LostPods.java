package fairlead.agent.core.faults;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.faults.Disruption;
import fairlead.api.faults.FailurePolicies;
import fairlead.api.faults.FailurePolicies.Action;
import fairlead.api.faults.PodEnd;
import fairlead.api.kinds.copy.JobResults;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.NodeFault;
import fairlead.api.protocol.NodeFault.Cause;
import fairlead.api.protocol.NodeFault.Losses;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The pods that one attempt has lost with their nodes, and the failures that are the job's own. Controllers delete both
 * kinds of pod, so they are remembered here. Times are epoch seconds.
 */
public final class LostPods {
    private enum Certainty {
        /** The pod's node is down, and nothing has failed yet. */
        SUSPECTED,
        /**
         * The pod was deleted on a node that is being emptied. Its controller or Fairlead may have done that too, and a
         * controller deletes pods before it writes why, so only a later failure of the job confirms the loss.
         */
        LIKELY,
        SURE
    }

    private record Loss(String uid, String pod, String node, Disruption why, long at, Certainty certainty) {
        Loss confirmedAt(long time) {
            return new Loss(uid, pod, node, why, time, Certainty.SURE);
        }
    }

    private final NodeStates nodes;
    /** By UID. */
    private final Map<String, Loss> losses = new HashMap<>();
    /** By UID, the pods that have failed or are lost. */
    private final Map<String, PodEnd> ends = new HashMap<>();

    /** By UID, the completion indexes of the pods that only their events tell of. */
    private final Map<String, String> vanishedIndexes = new HashMap<>();

    private FailurePolicies policies = FailurePolicies.NONE;
    private Optional<Losses> noted = Optional.empty();
    /** When the job was found to have failed; 0 until then. */
    private long failedAt;
    /** When a pod or the job last failed. */
    private long lastFailure;

    public LostPods(NodeStates nodes) {
        this.nodes = nodes;
    }

    public void copyChanged(Copy copy) {
        if (copy.object().has("spec")) {
            policies = FailurePolicies.of(copy.object());
        }
        noted = noteOn(copy);
        if (failedAt == 0 && copy.isFailing()) {
            // A Job fails only once its last pod has gone, which may be long after the decision.
            JsonNode decision = Conditions.of(copy.status()).find("FailureTarget");
            failedAt = Conditions.parseTime(Json.text(decision.path("lastTransitionTime")))
                    .or(() -> copy.kind().endedAt(copy.object()))
                    .or(() -> JobResults.lastStatusWrite(copy.object()))
                    .map(Instant::getEpochSecond)
                    .orElse(nodes.now());
            noteFailure(failedAt);
        }
    }

    /** Call when a bound pod that is not being deleted has changed, or its node has. */
    public void podRuns(String uid, String name, String node) {
        Loss known = losses.get(uid);
        if (ends.containsKey(uid) || (known != null && known.certainty() != Certainty.SUSPECTED)) {
            return;
        }
        losses.remove(uid);
        nodes.down(node).ifPresent(why -> {
            Loss suspect = new Loss(uid, name, node, why, why.since(), Certainty.SUSPECTED);
            // A gang often fails before Kubernetes has noticed that a node is down.
            boolean hasFailedSince = lastFailure != 0 && lastFailure >= why.since();
            losses.put(uid, hasFailedSince ? suspect.confirmedAt(lastFailure) : suspect);
        });
    }

    /** Call for every version of the pod, and when its node has changed. */
    public void podEnded(PodEnd pod) {
        PodEnd known = ends.get(pod.uid());
        if (known != null && known.terminal()) {
            return;
        }
        // The first version shows best when and why the pod ended, unless a later one names the cause.
        Loss earlier = losses.get(pod.uid());
        if (earlier == null || earlier.certainty() != Certainty.SURE) {
            losses.remove(pod.uid());
            lossOf(pod).or(() -> Optional.ofNullable(earlier)).ifPresent(loss -> losses.put(pod.uid(), loss));
        }
        if (!pod.deleted() || losses.containsKey(pod.uid())) {
            ends.put(pod.uid(), pod);
        }
        if (!pod.deleted()) {
            noteFailure(pod.at());
        }
    }

    /** A pod also leaves the watch when it succeeds, which a node may report before it is Ready again. */
    public void podGone(String uid) {
        Loss loss = losses.get(uid);
        if (loss != null && loss.certainty() == Certainty.SUSPECTED) {
            losses.compute(uid, (same, old) -> nodes.isAbsent(loss.node()) ? loss.confirmedAt(nodes.now()) : null);
        }
    }

    /** Takes a pod of a failed job that was deleted while no agent watched. It is lost if its node is in trouble now. */
    public void podVanished(VanishedPod pod) {
        String node = pod.node();
        vanishedIndexes.put(pod.uid(), pod.index());
        Optional<Disruption> down = nodes.down(node);
        Optional<Disruption> why =
                down.or(() -> (nodes.isAbsent(node) ? Optional.of(NodeStates.removal(0)) : nodes.emptying(node))
                        .map(found -> new Disruption(found.cause(), found.evidence(), failedAt - 1)));
        Certainty certainty = down.isPresent() ? Certainty.SURE : Certainty.LIKELY;
        why.ifPresent(found ->
                losses.putIfAbsent(pod.uid(), new Loss(pod.uid(), pod.name(), node, found, failedAt, certainty)));
    }

    /** How many pods were seen to fail or to be lost. */
    public int endsSeen() {
        return ends.size();
    }

    public boolean includes(String podUid) {
        return losses.containsKey(podUid);
    }

    public Optional<NodeFault> fault() {
        if ((losses.isEmpty() && noted.isEmpty())
                || ends.values().stream().anyMatch(pod -> policies.actionFor(pod) == Action.FAIL_JOB)) {
            return Optional.empty();
        }
        return summary(standing().toList()).map(summary -> {
            Map<Boolean, Long> failures = ends.values().stream()
                    .filter(pod -> counts(pod, summary))
                    .collect(Collectors.partitioningBy(pod -> isPeer(pod, summary), Collectors.counting()));
            return new NodeFault(
                    summary,
                    settled().isEmpty(),
                    failedAt,
                    failures.getOrDefault(false, 0L).intValue(),
                    failures.getOrDefault(true, 0L).intValue());
        });
    }

    /** The annotation that lets another agent know of the losses, if the copy lacks some of them. */
    public Optional<String> newNote() {
        return losses.isEmpty()
                ? Optional.empty()
                : settled()
                        .filter(all -> !noted.equals(Optional.of(all)))
                        .map(all -> Json.tree(all).toString());
    }

    private Optional<Loss> lossOf(PodEnd pod) {
        Optional<Disruption> down = nodes.down(pod.node()).filter(why -> pod.deleted() || why.since() <= pod.at());
        Optional<Disruption> emptying = nodes.emptying(pod.node())
                .filter(any -> pod.deleted())
                .map(why -> new Disruption(why.cause(), why.evidence(), pod.at()));
        Disruption own = pod.disruption();
        // The node knows better when the fault began, and whether a drain is that of a spot node.
        Optional<Disruption> sure = own == null
                ? down
                : Optional.of(new Disruption(
                        own.cause() == Cause.DRAINED
                                ? down.or(() -> emptying).map(Disruption::cause).orElse(own.cause())
                                : own.cause(),
                        own.evidence(),
                        Math.min(own.since(), down.map(Disruption::since).orElse(own.since()))));
        Certainty certainty = sure.isPresent() ? Certainty.SURE : Certainty.LIKELY;
        return sure.or(() -> emptying)
                .map(why -> new Loss(pod.uid(), pod.name(), pod.node(), why, pod.at(), certainty));
    }

    private void noteFailure(long at) {
        lastFailure = Math.max(lastFailure, at);
        losses.replaceAll((uid, loss) ->
                loss.certainty() == Certainty.SUSPECTED && loss.why().since() <= at ? loss.confirmedAt(at) : loss);
    }

    /** The losses that came before the job's failure, and that neither its policy nor its own failures account for. */
    private Stream<Loss> standing() {
        return losses.values().stream()
                .filter(loss -> actionFor(loss) != Action.COUNT)
                .filter(loss -> loss.certainty() == Certainty.LIKELY
                        ? isBeforeTheEnd(loss.why().since() + 1) && !followsOwnFailure(loss)
                        : isBeforeTheEnd(loss.why().since()));
    }

    private boolean isBeforeTheEnd(long time) {
        return failedAt == 0 || time <= failedAt;
    }

    /** Controllers delete the other pods of a job in which one has failed. */
    private boolean followsOwnFailure(Loss loss) {
        long deleted = loss.why().since();
        return ends.values().stream()
                .anyMatch(pod -> !losses.containsKey(pod.uid())
                        && pod.at() <= deleted + 1
                        && pod.at() >= deleted - Timeouts.CLEAN_UP_AFTER_FAILURE.toSeconds());
    }

    private Action actionFor(Loss loss) {
        PodEnd pod = ends.get(loss.uid());
        return pod == null ? Action.NONE : policies.actionFor(pod);
    }

    /** The losses that nothing later can take back. */
    private Optional<Losses> settled() {
        return summary(standing()
                .filter(loss ->
                        loss.certainty() == Certainty.SURE || (loss.certainty() == Certainty.LIKELY && failedAt != 0))
                .filter(loss -> actionFor(loss) != Action.UNDECIDED)
                .toList());
    }

    private Optional<Losses> summary(List<Loss> seen) {
        Stream<Losses> own = seen.stream()
                .sorted(Comparator.comparing(Loss::certainty)
                        .thenComparing(Loss::at)
                        .thenComparing(Loss::pod)
                        .reversed())
                .map(loss -> new Losses(
                        loss.why().cause(),
                        loss.pod(),
                        loss.why().evidence(),
                        List.of(loss.node()),
                        Optional.ofNullable(ends.get(loss.uid()))
                                .map(PodEnd::index)
                                .orElse(vanishedIndexes.getOrDefault(loss.uid(), "")),
                        loss.why().since(),
                        loss.at()));
        return Stream.concat(own, noted.filter(note -> isBeforeTheEnd(note.since())).stream())
                .reduce(LostPods::merge);
    }

    private static Losses merge(Losses first, Losses other) {
        return new Losses(
                first.cause(),
                first.pod(),
                first.evidence(),
                Stream.concat(first.nodes().stream(), other.nodes().stream()).toList(),
                Progress.bothIndexes(first.indexes(), other.indexes()),
                Math.min(first.since(), other.since()),
                Math.max(first.last(), other.last()));
    }

    /** Whether the pod's end counts against the job, unless it is a peer's. */
    private boolean counts(PodEnd pod, Losses summary) {
        Action action = policies.actionFor(pod);
        // An agent that has restarted finds the failed pod of a node that is well again.
        boolean isLost = losses.containsKey(pod.uid())
                || (noted.filter(note -> note.nodes().contains(pod.node())).isPresent()
                        && pod.at() >= summary.since()
                        && pod.at() <= summary.last());
        return action == Action.COUNT || (action == Action.NONE && !isLost);
    }

    private boolean isPeer(PodEnd pod, Losses summary) {
        return policies.actionFor(pod) == Action.NONE && pod.follows(summary);
    }

    private static Optional<Losses> noteOn(Copy copy) {
        try {
            return Optional.ofNullable(copy.meta().annotations().get(Names.LOST_PODS_ANNOTATION))
                    .map(text -> Json.read(Json.MAPPER.readTree(text), Losses.class));
        } catch (JacksonException damaged) {
            return Optional.empty();
        }
    }
}
