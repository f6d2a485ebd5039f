package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.model.HubWorkload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Bounds the finished copies on one worker, since each takes memory in its agent and space in every inventory. */
final class FinishedCopyLimit {
    static final int MOST = 5_000;

    /** Copies go in batches, so that a busy worker's are not sorted at every tick. */
    static final int AFTER_A_TRIM = 4_900;

    private FinishedCopyLimit() {}

    /**
     * The removals that bring a worker back under the limit. The oldest copy of the namespace that has most goes
     * first, so that one team's sweep does not take another's logs.
     */
    static List<Message.Remove> surplus(Worker worker, Function<Attempt, Optional<HubWorkload>> owning) {
        if (worker.reports.size() <= MOST) {
            return List.of();
        }
        List<HubWorkload> kept = worker.reports.values().stream()
                .filter(seen -> seen.report().phase() == Phase.ENDED)
                .map(seen -> seen.report().attempt())
                .flatMap(attempt -> owning
                        .apply(attempt)
                        .filter(workload ->
                                hasItsResult(workload) && workload.attempt().equals(attempt))
                        .stream())
                .toList();
        if (kept.size() <= MOST) {
            return List.of();
        }
        Map<String, Deque<HubWorkload>> byNamespace = new TreeMap<>();
        kept.stream()
                .sorted(Comparator.comparing(
                        workload -> Conditions.of(workload.status()).since("Finished")))
                .forEach(workload -> byNamespace
                        .computeIfAbsent(workload.meta().key().namespace(), first -> new ArrayDeque<>())
                        .add(workload));
        List<Message.Remove> removals = new ArrayList<>();
        while (kept.size() - removals.size() > AFTER_A_TRIM) {
            HubWorkload oldest = Collections.max(byNamespace.values(), Comparator.comparingInt(Deque::size))
                    .remove();
            removals.add(
                    new Message.Remove(oldest.attempt(), oldest.meta().key().namespace(), false));
        }
        return removals;
    }

    private static boolean hasItsResult(HubWorkload workload) {
        return workload.isFinished() && !Conditions.of(workload.status()).has("ResultPending");
    }
}
