package fairlead.manager.core.explain;

import fairlead.api.Problem;
import fairlead.api.fairness.FairQueue;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Computation;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.core.workloads.WorkloadEntry;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.explain.WaitReasons;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.GrowthKeys;
import fairlead.manager.scheduler.workload.Placement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a pending workload is told why it waits, and has the reasons computed off the core's thread. A workload
 * that joins the queue is told as soon as a cycle has passed it over. After that its reason is brought up to date in
 * turn with all others, since one pod that ends changes the figures in every reason, and writing them all would leave
 * the hub no time to start jobs.
 */
public final class ReasonUpdates {
    private final Scheduler scheduler;
    private final WorkloadCache workloads;
    private final WaitReasons waitReasons = new WaitReasons();

    /** Every workload that waits for quota, the one whose turn is next first. */
    private final Set<ObjectKey> waiting = new LinkedHashSet<>();

    /** The workloads to ask about, each with the version of the snapshot that a cycle must have seen first. */
    private final Map<ObjectKey, Long> toAsk = new LinkedHashMap<>();

    /** The workloads whose reason is to be stored even if only its figures differ. */
    private final Set<ObjectKey> inTurn = new HashSet<>();

    private final Set<ObjectKey> writing = new HashSet<>();
    private final FairQueue<ObjectKey> heldBack = new FairQueue<>(ObjectKey::namespace);

    /** The workloads that would have written a reason which may be outdated, and wait for a fresh one instead. */
    private final Set<ObjectKey> awaitingFreshReason = new HashSet<>();

    private @Nullable Question underWay;

    /** For each workload that had a hold at the last tick, the cluster of that hold. */
    private Map<ObjectKey, Optional<String>> holds = Map.of();

    private long versionAtLastTick;
    private int turnsLeft;

    /** A computation of reasons. {@code open} has the workloads for which its answer is still wanted. */
    private record Question(long version, Set<ObjectKey> open) {}

    public ReasonUpdates(Scheduler scheduler, WorkloadCache workloads) {
        this.scheduler = scheduler;
        this.workloads = workloads;
    }

    public void claimChanged(ObjectKey key, Claim claim) {
        withdraw(key);
        if (!(claim instanceof Claim.Pending)) {
            forget(key);
            return;
        }
        // A workload that was waiting already has been edited, so its stored figures are wrong.
        if (!waiting.add(key)) {
            inTurn.add(key);
        }
        ask(key);
    }

    /** Something about the workload has changed, so its stored reason may be outdated. */
    public void revisited(ObjectKey key) {
        if (waiting.contains(key) && !writing.contains(key) && !toAsk.containsKey(key)) {
            if (!isBeingComputed(key)
                    && !workloads.get(GrowthKeys.workloadOf(key)).hasUnstoredReason()) {
                inTurn.remove(key);
            }
            ask(key);
        }
    }

    /** A cycle has answered the workload, which overtakes any computation. Returns whether a write was waiting for that. */
    public boolean answered(ObjectKey key, Placement placement) {
        withdraw(key);
        if (placement instanceof Placement.Dispatch || placement instanceof Placement.AwaitReview) {
            forget(key);
        }
        return awaitingFreshReason.remove(key);
    }

    /** After each change of the scheduler's state, every workload gets one turn. */
    public void tick() {
        Scheduler.LastCycle last = scheduler.lastCycle();
        if (last.version() != versionAtLastTick) {
            versionAtLastTick = last.version();
            turnsLeft = waiting.size();
            // Getting or losing a hold is news, so those workloads go out of turn.
            Map<ObjectKey, Optional<String>> before = holds;
            holds = last.outcome().nominations().all().stream()
                    .filter(Nomination::isHold)
                    .collect(Collectors.toMap(Nomination::key, Nomination::cluster));
            Stream.concat(before.keySet().stream(), holds.keySet().stream())
                    .filter(key -> waiting.contains(key) && !Objects.equals(before.get(key), holds.get(key)))
                    .forEach(this::giveTurn);
        }
        List<ObjectKey> next = waiting.stream()
                .limit(Math.min(turnsLeft, Thresholds.MAX_REASON_CHECKS_PER_TICK))
                .toList();
        turnsLeft -= next.size();
        for (ObjectKey key : next) {
            waiting.remove(key);
            waiting.add(key);
            giveTurn(key);
        }
    }

    /** The next computation, unless one is under way or no workload is ready for it. */
    public Optional<Effect.Compute> startComputation() {
        if (underWay != null) {
            return Optional.empty();
        }
        Scheduler.LastCycle last = scheduler.lastCycle();
        List<ObjectKey> ready = toAsk.entrySet().stream()
                .takeWhile(entry -> entry.getValue() <= last.version())
                .limit(Thresholds.MAX_REASONS_PER_BATCH)
                .map(Map.Entry::getKey)
                .toList();
        if (ready.isEmpty()) {
            return Optional.empty();
        }
        ready.forEach(toAsk::remove);
        underWay = new Question(last.version(), new LinkedHashSet<>(ready));
        Set<ObjectKey> current = ready.stream().filter(inTurn::contains).collect(Collectors.toSet());
        return Optional.of(new Effect.Compute(
                () -> new Computation.Reasons(waitReasons.of(last.outcome(), ready, current::contains))));
    }

    /** Takes in the computed reasons, and returns the workloads that have something new to write. */
    public List<ObjectKey> computed(
            Computation.Reasons reasons, BiConsumer<ObjectKey, Placement.AwaitReview> askForReview) {
        Question question = Objects.requireNonNull(underWay);
        underWay = null;
        Snapshot snapshot = scheduler.snapshot();
        List<ObjectKey> changed = new ArrayList<>();
        for (ObjectKey key : question.open()) {
            Placement answer = reasons.byWorkload().get(key);
            if (answer instanceof Placement.AwaitReview review) {
                // The workload is revisited when the review comes, and then asked about again.
                askForReview.accept(key, review);
                continue;
            }
            Problem why = answer instanceof Placement.Wait wait ? wait.why() : null;
            // Every cycle answers a preemptor.
            boolean needsReason = snapshot.nominations().ofPreemptor(key).isEmpty();
            boolean isNews = needsReason && why != null && explain(key, why);
            if (needsReason && why == null && snapshot.version() > question.version()) {
                // The workload could start. If the next cycle does not admit it after all, it needs a reason.
                ask(key);
            }
            if (awaitingFreshReason.remove(key) || isNews) {
                changed.add(key);
            }
        }
        return changed;
    }

    /** Whether a pending workload may write its reason now. If not, it is reconciled again when it may. */
    public boolean mayWrite(ObjectKey key) {
        if (toAsk.containsKey(key) || isBeingComputed(key)) {
            awaitingFreshReason.add(key);
            return false;
        }
        if (writing.size() >= Thresholds.MAX_REASON_WRITES_IN_FLIGHT) {
            heldBack.add(key);
            return false;
        }
        heldBack.remove(key);
        return writing.add(key);
    }

    public void replied(ObjectKey key) {
        writing.remove(key);
    }

    /** The workloads that were held back and may write now. */
    public List<ObjectKey> takeReleased() {
        return heldBack.take(Thresholds.MAX_REASON_WRITES_IN_FLIGHT - writing.size());
    }

    private boolean explain(ObjectKey key, Problem why) {
        WorkloadEntry entry = workloads.get(GrowthKeys.workloadOf(key));
        return GrowthKeys.podSetOf(key)
                .map(podSet -> entry.explainGrowth(podSet, why, inTurn.contains(key)))
                .orElseGet(() -> entry.explain(why, inTurn.contains(key)));
    }

    private void giveTurn(ObjectKey key) {
        inTurn.add(key);
        ask(key);
    }

    private void ask(ObjectKey key) {
        toAsk.putIfAbsent(key, scheduler.snapshot().version());
    }

    private boolean isBeingComputed(ObjectKey key) {
        return underWay != null && underWay.open().contains(key);
    }

    private void withdraw(ObjectKey key) {
        toAsk.remove(key);
        if (underWay != null) {
            underWay.open().remove(key);
        }
    }

    private void forget(ObjectKey key) {
        waiting.remove(key);
        inTurn.remove(key);
        awaitingFreshReason.remove(key);
    }
}
