package fairlead.agent.core.pods;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.missing.EventQuery;
import fairlead.agent.core.missing.EventSearch;
import fairlead.agent.core.missing.StartupStatus;
import fairlead.api.Attempt;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.PodFailure;
import fairlead.api.protocol.PodHealth;
import fairlead.api.resources.Resources;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The unfinished pods of one attempt, at whatever depth below its copy, and what they say about it. */
public final class AttemptPods {
    private static final int MAX_SUSPECT_PODS = 8;

    private final Map<ObjectKey, PodInfo> pods = new TreeMap<>();
    /** A pod was admitted with each of these, so they exist, whatever older events say. */
    private final Set<String> accounts = new HashSet<>();

    private final GangStatus gang = new GangStatus();
    private final EventSearch search = new EventSearch();
    private final FirstFailure failure = new FirstFailure();

    public void put(PodInfo pod) {
        PodInfo before = pods.put(pod.key(), pod);
        accounts.add(pod.account());
        gang.podChanged(before, pod);
        failure.podChanged(pod);
    }

    public void remove(ObjectKey key) {
        Optional.ofNullable(pods.remove(key)).ifPresent(pod -> {
            gang.podGone(pod);
            failure.podGone(pod);
        });
    }

    public void failed(JsonNode pod) {
        ObservedFailure.in(pod).ifPresent(failure::note);
    }

    public @Nullable PodFailure failure() {
        return failure.get().orElse(null);
    }

    public void copyChanged(Copy copy) {
        gang.copyChanged(copy);
    }

    public boolean isEmpty() {
        return pods.isEmpty();
    }

    public Stream<PodInfo> stream() {
        return pods.values().stream();
    }

    /** The same pods that {@link NodeUsage} takes off each node's room. */
    public Map<String, Resources> bound() {
        return stream()
                .filter(PodInfo::isBound)
                .collect(Collectors.toMap(PodInfo::node, PodInfo::footprint, Resources::plus));
    }

    public Optional<Request> nextSearch(Copy copy, Instant now) {
        List<EventQuery> suspects = suspects(copy);
        int ready =
                suspects.isEmpty() ? 0 : (int) stream().filter(PodInfo::ready).count();
        return search.next(suspects, ready, copy.meta().key().namespace(), now);
    }

    public void searched(Reply reply, @Nullable Copy copy) {
        search.replied(reply, copy);
    }

    public AttemptReport running(Attempt attempt, Copy copy, String lastError) {
        // Whoever put a gate on a pod means it to wait.
        boolean stalled =
                (gang.neverRan() || gang.refusal().isPresent()) && stream().noneMatch(PodInfo::gated);
        Optional<String> lack = statedLack().or(() -> search.lack(suspects(copy)));
        return new AttemptReport(
                        attempt,
                        copy.meta().key(),
                        AttemptReport.Phase.RUNNING,
                        copy.status(),
                        gang.unbound(),
                        bound(),
                        stalled,
                        lack.isPresent(),
                        lack.or(this::obstacle).orElse(lastError),
                        failure())
                .withHealth(PodHealth.of(stream()
                        .filter(pod -> !pod.deleting())
                        .collect(Collectors.toMap(pod -> pod.key().name(), PodInfo::well, Boolean::logicalAnd))));
    }

    /** By pod set, how many pods are terminating. Empty if any pod has not been deleted yet. */
    public Map<String, Integer> allTerminating() {
        return stream().allMatch(PodInfo::deleting)
                ? stream().collect(Collectors.toMap(PodInfo::podSet, pod -> 1, Integer::sum))
                : Map.of();
    }

    /** The pods that keep the attempt from being gone. */
    public String lingering() {
        List<String> names = stream()
                .map(pod -> pod.key().name() + (pod.isBound() ? " on node " + pod.node() : ""))
                .toList();
        return "pods have not ended: " + Text.few(names, ", ");
    }

    private Optional<String> statedLack() {
        return gang.hasWorked()
                ? Optional.empty()
                : stream()
                        .flatMap(pod -> pod.startup() instanceof StartupStatus.Lacks lacks
                                ? Stream.of(lacks.note())
                                : Stream.empty())
                        .findFirst();
    }

    private List<EventQuery> suspects(Copy copy) {
        if (gang.hasWorked()) {
            return List.of();
        }
        // The pods of a set are alike, so one speaks for all.
        Map<String, EventQuery> held = new TreeMap<>();
        for (PodInfo pod : pods.values()) {
            if (pod.startup() instanceof StartupStatus.Unclear stage && held.size() < MAX_SUSPECT_PODS) {
                held.putIfAbsent(pod.podSet(), new EventQuery.HeldPod(pod.uid(), stage));
            }
        }
        List<EventQuery> suspects = new ArrayList<>(held.values());
        if (gang.awaitsAPodSet()) {
            suspects.add(new EventQuery.RefusedToCopy(copy.meta().uid(), Set.copyOf(accounts)));
            // A Job creates its pods itself.
            if (!copy.kind().name().equals("batch/job")) {
                suspects.add(new EventQuery.RefusedToChild(Set.copyOf(accounts)));
            }
        }
        return suspects;
    }

    private Optional<String> obstacle() {
        for (PodInfo pod : pods.values()) {
            if (pod.isTurnedDown()) {
                return Optional.of(pod.whyTurnedDown());
            }
            if (pod.gated()) {
                return Optional.of("pod %s waits for its scheduling gates to be lifted."
                        .formatted(pod.key().name()));
            }
        }
        if (gang.refusal().isPresent() || !gang.neverRan()) {
            return gang.refusal();
        }
        return Optional.of(
                pods.isEmpty()
                        ? "no pod has been created. See the copy's events there, and check that its controller runs."
                        : "no scheduler has taken its pods. Check their schedulerName.");
    }
}
