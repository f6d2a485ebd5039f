package fairlead.manager.scheduler.snapshot;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Rank;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Quota and room that are set aside for waiting jobs. They live in memory only: a new leader finds the same victims
 * leaving and the same jobs starving, and sets the same aside.
 */
public final class Nominations {
    /**
     * What one job will start on.
     *
     * @param hasQuota whether it has reserved its quota already, so that only room is set aside
     * @param preempts whether victims are freeing this, as opposed to its being held against starvation
     * @param awaited the workloads that are making way for this job
     * @param hasEvicted whether any workload was evicted for it, as opposed to leaving anyway
     */
    public record Nomination(
            Claim.Requirements need,
            Rank rank,
            FlavorAssignment choice,
            Optional<Fit> fit,
            boolean hasQuota,
            boolean preempts,
            List<ObjectKey> awaited,
            boolean hasEvicted) {
        public static Nomination forStarving(PendingWorkload job, FlavorAssignment choice, Optional<Fit> fit) {
            return new Nomination(
                    job.requirements(),
                    job.rank(),
                    choice,
                    fit,
                    job.reservation().isPresent(),
                    false,
                    List.of(),
                    false);
        }

        public static Nomination forPreemptor(PendingWorkload job, Plan.Preempt plan, boolean hasEvicted) {
            return new Nomination(
                    job.requirements(),
                    job.rank(),
                    plan.choice(),
                    plan.fit(),
                    job.reservation().isPresent(),
                    true,
                    plan.makingWay(),
                    hasEvicted);
        }

        public String queue() {
            return need.clusterQueue();
        }

        /** Whether the job still asks for what this was set aside for. */
        public boolean isFor(PendingWorkload job) {
            return job.queue().equals(queue()) && job.requirements().podSets().equals(need.podSets());
        }

        public String cluster() {
            return fit.map(Fit::cluster).orElse("");
        }

        /** A preemptor's is kept from everyone. A starving job's gives way to those ahead of it, which may starve too. */
        public boolean binds(PendingWorkload other) {
            return preempts || rank.compareTo(other.rank()) <= 0;
        }

        /** Two starving jobs that both held the same would wait for each other. */
        private boolean competesWith(Nomination other) {
            return !preempts
                    && !other.preempts
                    && (queue().equals(other.queue())
                            || (fit.isPresent() && cluster().equals(other.cluster())));
        }
    }

    private final Map<ObjectKey, Nomination> byWorkload = new TreeMap<>();
    private final Map<String, List<Nomination>> byCluster = new HashMap<>();
    private final Set<ObjectKey> cameOrWent = new LinkedHashSet<>();
    private final Consumer<String> onRoomReleased;

    /** Tells of each cluster on which room is no longer set aside. */
    public Nominations(Consumer<String> onRoomReleased) {
        this.onRoomReleased = onRoomReleased;
    }

    public Optional<Nomination> of(ObjectKey workload) {
        return Optional.ofNullable(byWorkload.get(workload));
    }

    public Map<ObjectKey, Nomination> all() {
        return Collections.unmodifiableMap(byWorkload);
    }

    /** Those that set room aside there. */
    public List<Nomination> on(String cluster) {
        return byCluster.getOrDefault(cluster, List.of());
    }

    /** The jobs that may have got one or lost one since the last call. */
    public List<ObjectKey> takeNews() {
        List<ObjectKey> keys = List.copyOf(cameOrWent);
        cameOrWent.clear();
        return keys;
    }

    /** Returns whether anything changed. It takes the place of any that it competes with. */
    public boolean set(ObjectKey workload, Optional<Nomination> earmark) {
        if (earmark.equals(of(workload))) {
            return false;
        }
        drop(workload);
        earmark.ifPresent(mine -> {
            dropAll(mine::competesWith);
            byWorkload.put(workload, mine);
            mine.fit()
                    .ifPresent(fit -> byCluster
                            .computeIfAbsent(fit.cluster(), first -> new ArrayList<>())
                            .add(mine));
            cameOrWent.add(workload);
        });
        return true;
    }

    /** Returns whether any was dropped. */
    public boolean dropIf(Predicate<String> inQueue) {
        return dropAll(earmark -> inQueue.test(earmark.queue()));
    }

    /** Those of other jobs that this one must respect. */
    Map<ObjectKey, Nomination> against(PendingWorkload applicant) {
        Map<ObjectKey, Nomination> binding = new LinkedHashMap<>();
        byWorkload.forEach((workload, earmark) -> {
            if (earmark.binds(applicant) && !workload.equals(applicant.key())) {
                binding.put(workload, earmark);
            }
        });
        return binding;
    }

    private boolean dropAll(Predicate<Nomination> which) {
        List<ObjectKey> keys = byWorkload.entrySet().stream()
                .filter(entry -> which.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        keys.forEach(this::drop);
        return !keys.isEmpty();
    }

    private void drop(ObjectKey workload) {
        Nomination earmark = byWorkload.remove(workload);
        if (earmark != null) {
            cameOrWent.add(workload);
            earmark.fit().ifPresent(fit -> {
                byCluster.computeIfPresent(
                        fit.cluster(), (name, here) -> here.remove(earmark) && here.isEmpty() ? null : here);
                onRoomReleased.accept(fit.cluster());
            });
        }
    }
}
