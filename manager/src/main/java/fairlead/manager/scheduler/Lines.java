package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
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

/** The jobs that wait for quota: in each queue, groups of {@link Peers} in the order of their first jobs. */
final class Lines {
    private record Place(Applicant job, Peers peers) {}

    private final Earmarks earmarks;
    private final Map<ObjectKey, Place> places = new HashMap<>();
    private final Map<Peers.Likeness, Peers> byLikeness = new HashMap<>();
    private final NavigableMap<String, NavigableMap<Applicant, Peers>> byQueue = new TreeMap<>();
    private final NavigableSet<Applicant> yetToStarve =
            new TreeSet<>(Comparator.comparing(Applicant::starvesAt).thenComparing(Applicant::key));
    private Instant now = Instant.MIN;

    Lines(Earmarks earmarks) {
        this.earmarks = earmarks;
    }

    void add(Applicant job) {
        boolean starving = !now.isBefore(job.starvesAt());
        Peers peers = byLikeness.computeIfAbsent(
                new Peers.Likeness(
                        job.need(),
                        job.rank().priority(),
                        starving,
                        earmarks.of(job.key()).map(any -> job.key())),
                Peers::new);
        if (peers.jobs.isEmpty() || job.compareTo(peers.jobs.first()) < 0) {
            NavigableMap<Applicant, Peers> line = byQueue.computeIfAbsent(job.queue(), first -> new TreeMap<>());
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

    void remove(ObjectKey workload) {
        Place place = places.remove(workload);
        if (place == null) {
            return;
        }
        Applicant job = place.job();
        Peers peers = place.peers();
        NavigableMap<Applicant, Peers> line = of(job.queue());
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
    boolean passTo(Instant time) {
        now = time;
        boolean any = false;
        while (!yetToStarve.isEmpty() && !now.isBefore(yetToStarve.first().starvesAt())) {
            regroup(yetToStarve.first().key());
            any = true;
        }
        return any;
    }

    /** Call before reading the groups, if an earmark may have changed. */
    void followEarmarks() {
        for (ObjectKey workload : earmarks.takeNews()) {
            if (peersOf(workload)
                    .filter(peers -> peers.likeness.loner().isPresent()
                            != earmarks.of(workload).isPresent())
                    .isPresent()) {
                regroup(workload);
            }
        }
    }

    void forgetProspects() {
        byLikeness.values().forEach(peers -> peers.prospects = null);
    }

    /** Whoever edits a queue expects to see the effect, however lately a search has failed. */
    void endRests() {
        for (Peers peers : byLikeness.values()) {
            peers.restsUntil = Instant.MIN;
            peers.holdsAgainAt = Instant.MIN;
        }
    }

    int groups() {
        return byLikeness.size();
    }

    List<String> queues() {
        return List.copyOf(byQueue.keySet());
    }

    /** Each group, by its first job. */
    NavigableMap<Applicant, Peers> of(String queue) {
        return byQueue.getOrDefault(queue, Collections.emptyNavigableMap());
    }

    /** In no order. */
    Stream<Applicant> jobsIn(String queue) {
        return of(queue).values().stream().flatMap(peers -> peers.jobs.stream());
    }

    Optional<Applicant> job(ObjectKey workload) {
        return Optional.ofNullable(places.get(workload)).map(Place::job);
    }

    Optional<Peers> peersOf(ObjectKey workload) {
        return Optional.ofNullable(places.get(workload)).map(Place::peers);
    }

    private void regroup(ObjectKey workload) {
        Applicant job = job(workload).orElseThrow();
        remove(workload);
        add(job);
    }
}
