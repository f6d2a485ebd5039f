package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Quota and room that are set aside for waiting jobs. They live in memory only: a new leader finds the same victims
 * leaving and the same jobs starving, and sets the same aside.
 */
final class Earmarks {
    /**
     * What one job will start on.
     *
     * @param hasQuota whether it has reserved its quota already, so that only room is set aside
     * @param preempts whether victims are freeing this, as opposed to its being held against starvation
     */
    record Earmark(Claim.Need need, Rank rank, Choice choice, Optional<Fit> fit, boolean hasQuota, boolean preempts) {
        static Earmark of(Applicant job, Choice choice, Optional<Fit> fit, boolean preempts) {
            return new Earmark(
                    job.need(), job.rank(), choice, fit, job.reservation().isPresent(), preempts);
        }

        String queue() {
            return need.clusterQueue();
        }

        /** Whether the job still asks for what this was set aside for. */
        boolean isFor(Applicant job) {
            return job.queue().equals(queue()) && job.need().podSets().equals(need.podSets());
        }

        String cluster() {
            return fit.map(Fit::cluster).orElse("");
        }

        /** A preemptor's is kept from everyone. A starving job's gives way to those ahead of it, which may starve too. */
        private boolean binds(Applicant other) {
            return preempts || rank.compareTo(other.rank()) <= 0;
        }

        /** Two starving jobs that both held the same would wait for each other. */
        private boolean competesWith(Earmark other) {
            return !preempts
                    && !other.preempts
                    && (queue().equals(other.queue())
                            || (fit.isPresent() && cluster().equals(other.cluster())));
        }
    }

    private final Map<ObjectKey, Earmark> byWorkload = new TreeMap<>();

    Optional<Earmark> of(ObjectKey workload) {
        return Optional.ofNullable(byWorkload.get(workload));
    }

    /** Returns whether anything changed. It takes the place of any that it competes with. */
    boolean set(ObjectKey workload, Optional<Earmark> earmark) {
        Earmark before = byWorkload.remove(workload);
        earmark.ifPresent(mine -> {
            byWorkload.values().removeIf(mine::competesWith);
            byWorkload.put(workload, mine);
        });
        return !earmark.equals(Optional.ofNullable(before));
    }

    /** Returns whether any was dropped. */
    boolean dropIf(Predicate<String> inQueue) {
        return byWorkload.values().removeIf(earmark -> inQueue.test(earmark.queue()));
    }

    /** Those of other jobs that this one must respect. */
    Map<ObjectKey, Earmark> against(Applicant applicant) {
        Map<ObjectKey, Earmark> binding = new TreeMap<>(byWorkload);
        binding.remove(applicant.key());
        binding.values().removeIf(earmark -> !earmark.binds(applicant));
        return binding;
    }
}
