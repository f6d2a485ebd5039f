package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.pods.PodInfo;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.PodCounts;
import fairlead.api.elastic.PodGates;
import fairlead.api.elastic.Resizer;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.elastic.SizeReport;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps the copy of an elastic job within what the hub has admitted. The limits are noted on the copy, so they hold without the
 * manager and across a restart.
 */
final class CopyResizer {
    /** What the worker stored when it was last asked for these values. Its admission may have rewritten them. */
    private record Accepted(List<JsonNode> asked, List<JsonNode> stored) {}

    private final CopyTracker copy;
    private final AttemptPods pods;
    private @Nullable SizeOrder ordered;
    private @Nullable Accepted accepted;

    /** The last revision at which the watch was seen to have every pod. */
    private String countedRevision = "";

    /** Whether the copy has shrunk since then, so that it may have terminating pods which the watch has never shown. */
    private boolean mayHaveUnseenPods;

    CopyResizer(CopyTracker copy, AttemptPods pods) {
        this.copy = copy;
        this.pods = pods;
    }

    /** Returns whether the order differs from the last. */
    boolean order(@Nullable SizeOrder size) {
        boolean isNew = !Objects.equals(size, ordered);
        ordered = size;
        return isNew;
    }

    Optional<Exchange> next(Copy running) {
        return resize(running)
                .or(() -> revisionOf(running)
                        .flatMap(revision -> liftGate(running).or(() -> count(revision))));
    }

    /** Empty unless the copy is elastic. */
    Optional<SizeReport> report(Copy running) {
        return revisionOf(running)
                .map(revision -> new SizeReport(revision.equals(countedRevision) ? revision : "", counts(running)));
    }

    private Optional<Exchange> resize(Copy running) {
        Resizer resizer = running.kind().resizer().orElse(null);
        boolean delaysReplacements = running.meta().annotations().containsKey(Names.FULL_PARALLELISM_ANNOTATION);
        if (ordered == null || resizer == null || delaysReplacements) {
            return Optional.empty();
        }
        // The kind says which fields these are, so that an order can change nothing else that the copy was admitted by.
        List<String> fields = resizer.copiedFields(running.object());
        ObjectNode asked = running.object().deepCopy();
        for (String path : fields) {
            Json.put(asked, path, ordered.fields().getOrDefault(path, MissingNode.getInstance()));
        }
        Map<String, Integer> before = sizes(running.kind(), running.object());
        ObjectNode wanted = resizer.atMost(asked, reachable(before, ordered.limits()));
        ordered.noteOn(wanted);
        List<JsonNode> values = values(wanted, fields);
        List<JsonNode> present = values(running.object(), fields);
        if (values.equals(present) || new Accepted(values, present).equals(accepted)) {
            return Optional.empty();
        }
        return Optional.of(new Exchange(running.patch(Json.mergePatch(running.object(), wanted)), (reply, now) -> {
            if (sizes(running.kind(), wanted).entrySet().stream()
                    .anyMatch(size -> size.getValue() < before.getOrDefault(size.getKey(), 0))) {
                mayHaveUnseenPods = true;
                countedRevision = "";
            }
            if (reply instanceof Reply.Ok ok) {
                accepted = new Accepted(values, values(ok.body(), fields));
            }
            return copy.changed(running, reply, now);
        }));
    }

    /**
     * A Job's controller does not count terminating pods, so a copy that has just shrunk grows back only as they go. It does not
     * grow at all until the watch shows each pod that the smaller size has no place for as terminating.
     */
    private Map<String, Integer> reachable(Map<String, Integer> sizes, Map<String, Integer> limits) {
        Map<String, Integer> reachable = new TreeMap<>(limits);
        sizes.forEach((podSet, present) -> {
            List<PodInfo> own =
                    pods.stream().filter(pod -> pod.podSet().equals(podSet)).toList();
            int terminating = (int) own.stream().filter(PodInfo::deleting).count();
            boolean mayGrow = !mayHaveUnseenPods && own.size() - terminating <= present;
            reachable.computeIfPresent(
                    podSet, (same, limit) -> Math.max(Math.min(present, limit), mayGrow ? limit - terminating : 0));
        });
        return reachable;
    }

    private static Map<String, Integer> sizes(JobKind kind, JsonNode job) {
        return kind.findTemplates(job, ReferencedObjects.NONE).stream()
                .collect(Collectors.toMap(PodSetTemplate::name, PodSetTemplate::count, Integer::sum));
    }

    private Optional<Exchange> liftGate(Copy running) {
        PodGates gates = pods.gates();
        return gates.isEmpty()
                ? Optional.empty()
                : gates.release(counts(running)).stream()
                        .findFirst()
                        .map(pod -> new Exchange(pod.release(), (reply, now) -> gates.replied(pod, reply)));
    }

    /** The hub gives quota back on the strength of the report, and the watch may not show the pods of an earlier size yet. */
    private Optional<Exchange> count(String revision) {
        return revision.equals(countedRevision)
                ? Optional.empty()
                : Optional.of(new Exchange(copy.listPods(), (reply, now) -> {
                    Set<String> known = pods.stream().map(PodInfo::uid).collect(Collectors.toSet());
                    boolean hasAll = reply instanceof Reply.Ok ok
                            && copy.podsIn(ok.body())
                                    .allMatch(pod -> PodInfo.isFinished(pod)
                                            || known.contains(Meta.of(pod).uid()));
                    if (hasAll) {
                        countedRevision = revision;
                        mayHaveUnseenPods = false;
                    }
                    return hasAll;
                }));
    }

    private Map<String, PodCounts> counts(Copy running) {
        return PodCounts.of(
                Copies.admittedPods(running.meta()),
                pods.stream()
                        .map(pod -> new PodCounts.Pod(
                                pod.podSet(), pods.gates().holds(pod.key()), pod.deleting(), pod.isBound())));
    }

    private static Optional<String> revisionOf(Copy running) {
        return Optional.ofNullable(running.meta().annotations().get(SizeOrder.REVISION_ANNOTATION));
    }

    private static List<JsonNode> values(JsonNode job, List<String> fields) {
        return Stream.concat(fields.stream(), Stream.of("/metadata/annotations"))
                .map(job::at)
                .toList();
    }
}
