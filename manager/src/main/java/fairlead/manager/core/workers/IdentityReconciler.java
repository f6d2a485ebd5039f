package fairlead.manager.core.workers;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Request;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Keeps on the hub what a restore needs to find the copies again: the origin, and the workers that may hold some. */
final class IdentityReconciler {
    private final Map<String, Worker> workers;
    private HubIdentity identity;
    private Set<String> awaited;

    /** Awaited workers that were unregistered with nothing running there. */
    private final Set<String> departed = new HashSet<>();

    IdentityReconciler(HubIdentity identity, Map<String, Worker> workers) {
        this.identity = identity;
        this.awaited = identity.awaited();
        this.workers = workers;
    }

    HubIdentity current() {
        return identity;
    }

    void observe(Change change) {
        identity = identity.after(change);
        awaited = identity.awaited();
        departed.retainAll(awaited);
    }

    /** A worker that leaves with nothing running is not waited for any more. */
    void unregistered(Worker worker) {
        if (worker.orphansAreKnown && worker.runningOrphans.isEmpty()) {
            departed.add(worker.name);
        }
    }

    /** Whether a worker that this hub has used before has yet to tell this manager what it holds. */
    boolean expectsOrphans() {
        Set<String> known = identity.workers();
        return workers.values().stream()
                .anyMatch(worker -> known.contains(worker.name) && !worker.orphansAreKnown && worker.isExpected());
    }

    /** Whether a worker is in reach or given up, so that no copy can be running there unseen. */
    boolean isAccountedFor(String cluster) {
        Worker worker = workers.get(cluster);
        return worker != null && (worker.isReachable() || worker.profile.givenUp());
    }

    /** The workers for which every job waits, since the hub was restored and cannot see what they run. */
    Set<String> unaccountedFor() {
        Set<String> names = new TreeSet<>(awaited);
        names.removeIf(name -> workers.containsKey(name)
                ? isAccountedFor(name) || workers.get(name).orphansAreKnown
                : departed.contains(name));
        return names;
    }

    /** The id of the cluster that last reported under this worker's name. */
    Optional<String> clusterIdOf(Worker worker) {
        return worker.clusterId.or(
                () -> Optional.ofNullable(identity.workerIds().get(worker.name)));
    }

    List<Request> writes(Predicate<String> holdsJobs) {
        Map<String, String> ids = identity.workerIds();
        ids.keySet().removeIf(name -> !workers.containsKey(name) && !holdsJobs.test(name));
        List<Request> writes = new ArrayList<>();
        Set<String> known = identity.workers();
        known.retainAll(workers.keySet());
        for (Worker worker : workers.values()) {
            worker.clusterId.ifPresent(id -> ids.put(worker.name, id));
            if (worker.isReachable()) {
                known.add(worker.name);
                if (!worker.origin().equals(Optional.of(identity.origin()))) {
                    writes.add(Request.annotate(
                            HubTypes.WORKER_CLUSTER, worker.registration, Names.ORIGIN_ANNOTATION, identity.origin()));
                }
            }
        }
        Set<String> stillAwaited = new TreeSet<>(awaited);
        stillAwaited.removeIf(this::isSettled);
        identity.write(known, ids, stillAwaited).ifPresent(writes::add);
        return writes;
    }

    /** A worker is awaited until its orphans are adopted or discarded, since a new leader would not know of them. */
    private boolean isSettled(String cluster) {
        Worker worker = workers.get(cluster);
        return worker == null
                ? departed.contains(cluster)
                : worker.profile.givenUp() || (worker.isReachable() && worker.orphans.isEmpty());
    }
}
