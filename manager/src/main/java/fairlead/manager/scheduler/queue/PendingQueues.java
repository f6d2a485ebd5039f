package fairlead.manager.scheduler.queue;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The jobs that wait for quota: in each queue, groups of {@link EquivalenceClass} in the order of their first jobs. */
public final class PendingQueues {
    private record Place(PendingWorkload job, EquivalenceClass peers) {}

    private final Nominations earmarks;
    private final Map<ObjectKey, Place> places = new HashMap<>();
    private final Map<EquivalenceClass.Likeness, EquivalenceClass> byLikeness = new HashMap<>();
    private final NavigableMap<String, NavigableMap<PendingWorkload, EquivalenceClass>> byQueue = new TreeMap<>();
    private final NavigableSet<PendingWorkload> yetToStarve =
            new TreeSet<>(Comparator.comparing(PendingWorkload::starvesAt).thenComparing(PendingWorkload::key));
    private Instant now = Instant.MIN;

    public PendingQueues(Nominations earmarks) {
        this.earmarks = earmarks;
    }

    public void add(PendingWorkload job) {
        boolean starving = !now.isBefore(job.starvesAt());
        EquivalenceClass peers = byLikeness.computeIfAbsent(
                new EquivalenceClass.Likeness(
                        job.requirements(),
                        job.rank().priority(),
                        starving,
                        earmarks.of(job.key()).map(any -> job.key())),
                EquivalenceClass::new);
        if (peers.jobs.isEmpty() || job.compareTo(peers.jobs.first()) < 0) {
            NavigableMap<PendingWorkload, EquivalenceClass> line =
                    byQueue.computeIfAbsent(job.queue(), first -> new TreeMap<>());
            if (!peers.jobs.isEmpty()) {
                line.remove(peers.jobs.first());
            }
            line.put(job, peers);
        }
        peers.jobs.add(job);
        places.put(job.key(), new Place(job, peers));
        if (!starving) {
            yetToStarve.add(job);
        }
    }

    public void remove(ObjectKey workload) {
        Place place = places.remove(workload);
        if (place == null) {
            return;
        }
        PendingWorkload job = place.job();
        EquivalenceClass peers = place.peers();
        NavigableMap<PendingWorkload, EquivalenceClass> line = of(job.queue());
        peers.jobs.remove(job);
        if (!peers.likeness.starving()) {
            yetToStarve.remove(job);
        }
        if (line.remove(job) != null && !peers.jobs.isEmpty()) {
            line.put(peers.jobs.first(), peers);
        }
        if (peers.jobs.isEmpty()) {
            byLikeness.remove(peers.likeness);
        }
        if (line.isEmpty()) {
            byQueue.remove(job.queue());
        }
    }

    /** Returns whether any job has begun to starve. */
    public boolean passTo(Instant time) {
        now = time;
        boolean any = false;
        while (!yetToStarve.isEmpty() && !now.isBefore(yetToStarve.first().starvesAt())) {
            regroup(yetToStarve.first().key());
            any = true;
        }
        return any;
    }

    /** Call before reading the groups, if an earmark may have changed. */
    public void followEarmarks() {
        for (ObjectKey workload : earmarks.takeNews()) {
            if (peersOf(workload)
                    .filter(peers -> peers.likeness.loner().isPresent()
                            != earmarks.of(workload).isPresent())
                    .isPresent()) {
                regroup(workload);
            }
        }
    }

    public void forgetProspects() {
        byLikeness.values().forEach(peers -> peers.prospects = null);
    }

    /** Whoever edits a queue expects to see the effect, however lately a search has failed. */
    public void endRests() {
        for (EquivalenceClass peers : byLikeness.values()) {
            peers.restsUntil = Instant.MIN;
            peers.holdsAgainAt = Instant.MIN;
        }
    }

    public int groups() {
        return byLikeness.size();
    }

    public List<String> queues() {
        return List.copyOf(byQueue.keySet());
    }

    /** Each group, by its first job. */
    public NavigableMap<PendingWorkload, EquivalenceClass> of(String queue) {
        return byQueue.getOrDefault(queue, Collections.emptyNavigableMap());
    }

    /** In no order. */
    public Stream<PendingWorkload> jobsIn(String queue) {
        return of(queue).values().stream().flatMap(peers -> peers.jobs.stream());
    }

    public Optional<PendingWorkload> job(ObjectKey workload) {
        return Optional.ofNullable(places.get(workload)).map(Place::job);
    }

    public Optional<EquivalenceClass> peersOf(ObjectKey workload) {
        return Optional.ofNullable(places.get(workload)).map(Place::peers);
    }

    private void regroup(ObjectKey workload) {
        PendingWorkload job = job(workload).orElseThrow();
        remove(workload);
        add(job);
    }
}
