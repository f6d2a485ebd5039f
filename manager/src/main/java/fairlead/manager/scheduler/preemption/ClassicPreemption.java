package fairlead.manager.scheduler.preemption;

import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Chooses victims without fair sharing: borrowers in the cohort first, then the queue's own. */
final class ClassicPreemption {
    /** By what right a candidate can be evicted, in the order tried. */
    private enum Right {
        /** The preemptor's side of the tree stays within its quota with the preemptor running. */
        LENDER,
        /** Only if the preemptor's queue does not end up borrowing, unless {@code borrowWithinCohort} covers the candidate. */
        COHORT,
        OWN_QUEUE
    }

    private ClassicPreemption() {}

    static Optional<List<Victim>> choose(
            WorkloadView view, List<AdmittedWorkload> candidates, Supplier<EvictionTrial> trials) {
        EvictionTrial start = trials.get();
        Map<String, Right> rights = new HashMap<>();
        Function<AdmittedWorkload, Right> rightOver =
                candidate -> rights.computeIfAbsent(candidate.queue(), queue -> right(start, queue));
        List<AdmittedWorkload> ordered = candidates.stream()
                .filter(candidate -> rightOver.apply(candidate) == Right.OWN_QUEUE || borrows(start, candidate))
                .sorted(Comparator.comparing(rightOver))
                .toList();
        for (boolean mayBorrow :
                borrowingOrder(view, start, ordered.stream().map(rightOver).collect(Collectors.toSet()))) {
            EvictionTrial trial = trials.get();
            for (AdmittedWorkload candidate : ordered) {
                Right right = rightOver.apply(candidate);
                boolean outranked = right == Right.COHORT && isOutrankedByBorrower(view, candidate);
                if (right == Right.OWN_QUEUE) {
                    trial.evict(candidate, Victim.Reason.IN_QUEUE);
                } else if (borrows(trial, candidate) && (right == Right.LENDER || outranked || !mayBorrow)) {
                    trial.evict(candidate, outranked ? Victim.Reason.WHILE_BORROWING : Victim.Reason.RECLAIM);
                } else {
                    continue;
                }
                if ((mayBorrow || !trial.preemptorBorrows()) && trial.fits()) {
                    return Optional.of(trial.neededVictims(victim -> victim.reason() == Victim.Reason.RECLAIM
                            && rightOver.apply(victim.workload()) == Right.COHORT));
                }
            }
        }
        return Optional.empty();
    }

    /** Whether to let the preemptor's queue end up borrowing, for each try. */
    private static List<Boolean> borrowingOrder(WorkloadView view, EvictionTrial start, Set<Right> rights) {
        boolean mayEvictToBorrow =
                view.queue().preemption().borrowWithinCohort().isPresent();
        boolean belowNominal = start.contested().stream()
                .allMatch(item ->
                        start.quota().used(start.queue, item) - start.usage.get(item) < start.queue.quota(item));
        if (!rights.contains(Right.LENDER) && !rights.contains(Right.COHORT)) {
            return List.of(true);
        }
        if (mayEvictToBorrow) {
            return List.of(true, false);
        }
        if (!belowNominal) {
            return List.of(true);
        }
        return rights.contains(Right.LENDER) ? List.of(true, false) : List.of(false, true);
    }

    private static Right right(EvictionTrial start, String queue) {
        if (queue.equals(start.queue.name())) {
            return Right.OWN_QUEUE;
        }
        boolean withinQuota = start.queue.branchFrom(start.quota().queue(queue)).stream()
                .anyMatch(step -> !start.quota().borrows(step, start.usage.items()));
        return withinQuota ? Right.LENDER : Right.COHORT;
    }

    /** Whether a victim, queued again, could reclaim its quota from the preemptor, which borrows it. */
    static boolean couldStrikeBack(EvictionTrial withVictimBack, Victim victim) {
        return victim.reason() == Victim.Reason.WHILE_BORROWING
                && withVictimBack.preemptorBorrows()
                && !borrows(withVictimBack, victim.workload());
    }

    /** A queue is safe as soon as it, or a cohort between it and the preemptor's, is back within its quota. */
    static boolean borrows(EvictionTrial trial, AdmittedWorkload candidate) {
        for (QuotaNode step : trial.quota().queue(candidate.queue()).branchFrom(trial.queue)) {
            if (!trial.borrowsFor(step, candidate)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isOutrankedByBorrower(WorkloadView view, AdmittedWorkload candidate) {
        OptionalInt threshold = view.queue().preemption().borrowWithinCohort();
        return threshold.isPresent()
                && candidate.priority() <= threshold.getAsInt()
                && candidate.priority() < view.workload().rank().priority();
    }
}
