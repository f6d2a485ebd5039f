package fairlead.manager.scheduler;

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
final class ClassicVictims {
    /** By what right a candidate can be evicted, in the order tried. */
    private enum Right {
        /** The job's side of the tree stays within its quota with the job running. */
        LENDER,
        /** Only if the job's queue does not end up borrowing, unless {@code borrowWithinCohort} covers the candidate. */
        COHORT,
        OWN_QUEUE
    }

    private ClassicVictims() {}

    static Optional<List<Victim>> choose(View view, List<Holder> candidates, Supplier<Trial> trials) {
        Trial start = trials.get();
        Map<String, Right> rights = new HashMap<>();
        Function<Holder, Right> rightOver =
                holder -> rights.computeIfAbsent(holder.queue(), queue -> right(start, queue));
        List<Holder> ordered = candidates.stream()
                .filter(holder -> rightOver.apply(holder) == Right.OWN_QUEUE || borrows(start, holder))
                .sorted(Comparator.comparing(rightOver))
                .toList();
        for (boolean mayBorrow :
                borrowingOrder(view, start, ordered.stream().map(rightOver).collect(Collectors.toSet()))) {
            Trial trial = trials.get();
            for (Holder holder : ordered) {
                Right right = rightOver.apply(holder);
                boolean outranked = right == Right.COHORT && isOutrankedByBorrower(view, holder);
                if (right == Right.OWN_QUEUE) {
                    trial.evict(holder, Victim.Ground.IN_QUEUE);
                } else if (borrows(trial, holder) && (right == Right.LENDER || outranked || !mayBorrow)) {
                    trial.evict(holder, outranked ? Victim.Ground.WHILE_BORROWING : Victim.Ground.RECLAIM);
                } else {
                    continue;
                }
                if ((mayBorrow || !trial.borrows()) && trial.fits()) {
                    return Optional.of(trial.neededVictims(victim -> victim.ground() == Victim.Ground.RECLAIM
                            && rightOver.apply(victim.holder()) == Right.COHORT));
                }
            }
        }
        return Optional.empty();
    }

    /** Whether to let the job's queue end up borrowing, for each try. */
    private static List<Boolean> borrowingOrder(View view, Trial start, Set<Right> rights) {
        boolean mayEvictToBorrow = view.queue.preemption().whileBorrowing().isPresent();
        boolean belowNominal = start.contested.stream()
                .allMatch(
                        item -> start.ledger.used(start.queue, item) - start.usage.get(item) < start.queue.quota(item));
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

    private static Right right(Trial start, String queue) {
        if (queue.equals(start.queue.name())) {
            return Right.OWN_QUEUE;
        }
        boolean withinQuota = start.queue.branchFrom(start.ledger.queue(queue)).stream()
                .anyMatch(step -> !start.ledger.borrows(step, start.usage.items()));
        return withinQuota ? Right.LENDER : Right.COHORT;
    }

    /** Whether a victim, queued again, could reclaim its quota from a job that borrows it. */
    static boolean couldStrikeBack(Trial withVictimBack, Victim victim) {
        return victim.ground() == Victim.Ground.WHILE_BORROWING
                && withVictimBack.borrows()
                && !borrows(withVictimBack, victim.holder());
    }

    /** A queue is safe as soon as it, or a cohort between it and the job's, is back within its quota. */
    private static boolean borrows(Trial trial, Holder holder) {
        return trial.ledger.queue(holder.queue()).branchFrom(trial.queue).stream()
                .allMatch(step -> trial.borrowsFor(step, holder));
    }

    private static boolean isOutrankedByBorrower(View view, Holder holder) {
        OptionalInt threshold = view.queue.preemption().whileBorrowing();
        return threshold.isPresent()
                && holder.priority() <= threshold.getAsInt()
                && holder.priority() < view.applicant.rank().priority();
    }
}
