package fairlead.agent.core.pods;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.faults.LostPods;
import fairlead.agent.core.faults.NodeStates;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.Text;
import fairlead.api.elastic.PodGates;
import fairlead.api.faults.PodEnd;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.PodFailure;
import fairlead.api.protocol.PodHealth;
import fairlead.api.resources.Resources;
import fairlead.api.topology.RankedDomains;
import fairlead.api.topology.Ungater;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The unfinished pods of one attempt, at whatever depth below its copy, and what they say about it. */
public final class AttemptPods {

    private final Map<ObjectKey, PodInfo> pods = new TreeMap<>();
    /** The ServiceAccounts of admitted pods, which exist whatever older events say. */
    private final Set<String> accounts = new HashSet<>();

    private final GangStatus gang = new GangStatus();
    private final EventSearch search = new EventSearch();
    private final FirstFailure failure = new FirstFailure();
    /** Among the pods that were not lost with their nodes. */
    private final FirstFailure ownFailure = new FirstFailure();

    private final LostPods lost;

    private final Ungater ungater = new Ungater();
    private final PodGates gates = new PodGates();
    private final Set<String> owners = new HashSet<>();
    private final Function<PodInfo, Map<String, Resources>> roomTakenBy;
    private Instant lastCreated = Instant.EPOCH;
    private String rankedDomains = "";

    /** {@code roomTakenBy} gives, by node, what a bound pod takes there. */
    public AttemptPods(Function<PodInfo, Map<String, Resources>> roomTakenBy, NodeStates nodes) {
        this.lost = new LostPods(nodes);
        this.roomTakenBy = roomTakenBy;
    }

    public void put(PodInfo pod) {
        PodInfo before = pods.put(pod.key(), pod);
        accounts.add(pod.account());
        owners.add(pod.owner());
        lastCreated = pod.created().isAfter(lastCreated) ? pod.created() : lastCreated;
        gates.observe(pod.key(), pod.awaitingQuota());
        // A pod that waits for quota is no part of the gang yet.
        if (pod.awaitingQuota() == null) {
            gang.podChanged(before != null && before.awaitingQuota() == null ? before : null, pod);
        }
        failure.podChanged(pod);
        checkNodeOf(pod);
        if (pod.held() != null) {
            ungater.put(pod.held());
        } else {
            ungater.remove(pod.key());
        }
    }

    /** Call when the pod or its node has changed. */
    public void checkNodeOf(PodInfo pod) {
        if (pod.end() != null) {
            lost.podEnded(pod.end());
        } else if (pod.isBound()) {
            lost.podRuns(pod.uid(), pod.key().name(), pod.node());
        }
    }

    public void remove(ObjectKey key) {
        Optional.ofNullable(pods.remove(key)).ifPresent(pod -> {
            gates.observe(key, null);
            if (pod.awaitingQuota() == null) {
                gang.podGone(pod);
            }
            failure.podGone(pod);
            lost.podGone(pod.uid());
            ungater.remove(key);
        });
    }

    /** Takes a pod that may have failed. */
    public void failed(JsonNode pod) {
        PodEnd.of(pod).ifPresent(lost::podEnded);
        ObservedFailure.in(pod).ifPresent(observed -> {
            failure.note(observed);
            if (!lost.includes(Meta.of(pod).uid())) {
                ownFailure.note(observed);
            }
        });
    }

    public LostPods lost() {
        return lost;
    }

    /** A node fault is reported by itself, so it must not hide a later failure of the job's own. */
    public @Nullable PodFailure failure() {
        return ownFailure
                .get()
                .filter(own ->
                        own.stage() == PodFailure.Stage.ENDED && lost.fault().isPresent())
                .or(failure::get)
                .orElse(null);
    }

    public void copyChanged(Copy copy) {
        gang.copyChanged(copy.withFullParallelism());
        if (copy.kind() instanceof PodKind) {
            failed(copy.object());
        }
        lost.copyChanged(copy);
        String note = RankedDomains.noteOf(copy.meta());
        if (!note.equals(rankedDomains)) {
            rankedDomains = note;
            ungater.assign(RankedDomains.parse(note));
        }
    }

    /** The write that gives the next gated pod its topology domain. */
    public Optional<Exchange> ungateNext() {
        return ungater.takeWrites(1).stream()
                .findFirst()
                .map(write -> new Exchange(write, (reply, now) -> {
                    boolean isDone = ungater.replied(write, reply);
                    ungater.retry();
                    return isDone;
                }));
    }

    public PodGates gates() {
        return gates;
    }

    public boolean isEmpty() {
        return pods.isEmpty();
    }

    public Stream<PodInfo> stream() {
        return pods.values().stream();
    }

    /** What the attempt's pods take on each node. The node's free room excludes exactly these pods. */
    public Map<String, Resources> bound() {
        return stream()
                .filter(PodInfo::isBound)
                .flatMap(pod -> roomTakenBy.apply(pod).entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Resources::plus));
    }

    public Optional<Request> takeEventList(Copy copy, Instant now) {
        List<EventQuery> queries = queries(copy);
        int ready =
                queries.isEmpty() ? 0 : (int) stream().filter(PodInfo::ready).count();
        return search.next(queries, ready, copy.meta().key().namespace(), now);
    }

    public void eventsListed(Reply reply, @Nullable Copy copy) {
        search.replied(reply, copy);
    }

    public AttemptReport runningReport(Attempt attempt, Copy copy, String lastError) {
        // A pod with a scheduling gate is meant to wait, and one that preempts has its node, so neither is stalled.
        boolean stalled = (gang.neverRan() || gang.whyUnschedulable().isPresent())
                && stream().noneMatch(pod -> pod.gated() || pod.preempting());
        Map<String, Integer> unbound = gang.unbound();
        Map<String, List<Integer>> vacancies = ungater.vacancies();
        vacancies.keySet().removeIf(podSet -> unbound.getOrDefault(podSet, 0) == 0);
        Optional<StartFault> fault = faultInStatus(copy).or(() -> search.fault(queries(copy)));
        return new AttemptReport(
                        attempt,
                        copy.meta().key(),
                        AttemptReport.Phase.RUNNING,
                        copy.status(),
                        unbound,
                        bound(),
                        stalled,
                        fault.isPresent(),
                        fault.map(StartFault::note)
                                .or(ungater::failure)
                                .or(this::whyNotRunning)
                                .orElse(lastError),
                        failure())
                .withFault(fault.map(StartFault::fault).orElse(null))
                .withVacancies(vacancies)
                .withHealth(PodHealth.of(
                        stream()
                                .filter(pod -> !pod.deleting())
                                .collect(Collectors.toMap(
                                        pod -> pod.key().name(), PodInfo::healthy, Boolean::logicalAnd)),
                        stream().anyMatch(PodInfo::running)));
    }

    /** By pod set, how many pods are terminating. Empty if any pod has not been deleted yet. */
    public Map<String, Integer> allTerminating() {
        return stream().allMatch(PodInfo::deleting)
                ? stream().collect(Collectors.toMap(PodInfo::podSet, pod -> 1, Integer::sum))
                : Map.of();
    }

    public String describeRemaining() {
        List<String> names = stream()
                .map(pod -> pod.key().name() + (pod.isBound() ? " on node " + pod.node() : ""))
                .toList();
        return "pods have not ended: " + Text.few(names, ", ");
    }

    private Optional<StartFault> faultInStatus(Copy copy) {
        for (PodInfo pod : pods.values()) {
            if (pod.startup() instanceof StartupStatus.Malformed found) {
                // An image that the job does not name is the worker's doing, and another cluster may not add it.
                boolean isTheJobs =
                        copy.object().path("spec").findValuesAsString("image").contains(found.image());
                return Optional.of(new StartFault(
                        found.note(), isTheJobs ? AttemptReport.Fault.INVALID : AttemptReport.Fault.PODS_REFUSED));
            }
            if (pod.startup() instanceof StartupStatus.MissingObject found && !gang.hasProgressed()) {
                return Optional.of(StartFault.missing(found.note()));
            }
        }
        return Optional.empty();
    }

    private List<EventQuery> queries(Copy copy) {
        if (gang.hasProgressed()) {
            return List.of();
        }
        // The pods of a set are alike, so one pod of each set is searched.
        Map<String, EventQuery> held = new TreeMap<>();
        for (PodInfo pod : pods.values()) {
            if (pod.startup() instanceof StartupStatus.SeeEvents stage && held.size() < Timeouts.MAX_PODS_SEARCHED) {
                held.putIfAbsent(pod.podSet(), new EventQuery.UnstartedPod(pod.uid(), stage));
            }
        }
        List<EventQuery> queries = new ArrayList<>(held.values());
        stream()
                .flatMap(pod -> pod.pullSecrets().stream())
                .distinct()
                .limit(Timeouts.MAX_PODS_SEARCHED)
                .forEach(name -> queries.add(new EventQuery.PullSecret(name)));
        if (gang.awaitsPods()) {
            queries.add(new EventQuery.CopyCannotCreatePods(copy.meta().uid(), Set.copyOf(accounts), lastCreated));
            if (!copy.isBatchJob()) {
                queries.add(
                        new EventQuery.ChildCannotCreatePods(Set.copyOf(accounts), lastCreated, Set.copyOf(owners)));
            }
        }
        return queries;
    }

    private Optional<String> whyNotRunning() {
        for (PodInfo pod : pods.values()) {
            if (pod.preempting()) {
                return Optional.of("pod %s waits for the pods that it preempts to stop."
                        .formatted(pod.key().name()));
            }
            if (pod.isUnschedulable()) {
                return Optional.of(pod.whyUnschedulable());
            }
            if (pod.gated() && pod.awaitingQuota() == null) {
                return Optional.of("pod %s waits for its scheduling gates to be lifted."
                        .formatted(pod.key().name()));
            }
        }
        if (gang.whyUnschedulable().isPresent() || !gang.neverRan()) {
            return gang.whyUnschedulable();
        }
        return Optional.of(
                pods.isEmpty()
                        ? "no pod has been created. See the copy's events there, and check that its controller runs and has its rights."
                        : "no scheduler has taken its pods. Check their schedulerName.");
    }
}
