package fairlead.agent.core;

import fairlead.agent.core.attempt.MirroringReconciler;
import fairlead.agent.core.attempt.WorkerContext;
import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.pods.PodInfo;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.fairness.FairQueue;
import fairlead.api.fairness.FairSlots;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that the agent knows of, and which of them are due for a decision or a report. Namespaces take turns and share
 * the requests in flight, and in each of them starting and stopping goes before tidying up.
 */
final class Attempts {
    private record Due(Attempt attempt, String namespace) {}

    private final WorkerContext worker;
    private final Collection<PodInfo> pods;
    private final Map<Attempt, MirroringReconciler> attempts = new LinkedHashMap<>();
    private final Map<String, Attempt> attemptByCopyUid = new HashMap<>();
    private final Tombstones tombstones = new Tombstones();
    private final FairQueue<Due> toDecide = new FairQueue<>(Due::namespace);
    private final Set<Attempt> toReport = new LinkedHashSet<>();
    private final Map<Attempt, AttemptReport> reported = new HashMap<>();
    private final FairSlots slots = new FairSlots(Timeouts.MAX_REQUESTS_IN_FLIGHT);
    private int eventLists;

    /** {@code pods} is a live view of the worker's unfinished pods. */
    Attempts(WorkerContext worker, Collection<PodInfo> pods) {
        this.worker = worker;
        this.pods = pods;
    }

    Optional<MirroringReconciler> find(Attempt attempt) {
        return Optional.ofNullable(attempts.get(attempt));
    }

    boolean hasResultInDoubt() {
        return attempts.values().stream().anyMatch(MirroringReconciler::isResultInDoubt);
    }

    void assign(Message.Assign assign) {
        boolean isNew = !attempts.containsKey(assign.attempt()) && !tombstones.has(assign.attempt());
        String namespace = ObjectKey.of(assign.job()).namespace();
        MirroringReconciler reconciler = touch(assign.attempt(), namespace);
        reconciler.startFrom(assign.progress());
        if (isNew) {
            reconciler.accept(assign.job());
        }
        reported.remove(assign.attempt());
    }

    void remove(Message.Remove order) {
        touch(order.attempt(), order.namespace()).remove(order);
        reported.remove(order.attempt());
    }

    void copyStored(Copy copy) {
        Meta meta = copy.meta();
        MirroringReconciler.attemptOf(copy, worker.origin())
                .filter(attempt -> !tombstones.isDeleted(attempt, meta.uid()))
                .ifPresent(attempt -> {
                    attemptByCopyUid.put(meta.uid(), attempt);
                    touch(attempt, meta.key().namespace()).copyStored(copy);
                });
    }

    void copyDeleted(String uid) {
        touchIfKnown(attemptByCopyUid.remove(uid)).ifPresent(reconciler -> reconciler.copyDeleted(uid));
    }

    void tick() {
        attempts.forEach((attempt, reconciler) -> {
            if (!reconciler.isIdle()) {
                markDue(attempt, reconciler);
            }
        });
    }

    List<Call> takeCalls(Instant now) {
        declareUses();
        List<Call> calls = new ArrayList<>();
        for (Optional<Due> due = toDecide.poll(slots::hasRoomFor);
                due.isPresent();
                due = toDecide.poll(slots::hasRoomFor)) {
            Attempt attempt = due.get().attempt();
            MirroringReconciler reconciler = attempts.get(attempt);
            if (reconciler == null) {
                continue;
            }
            if (reconciler.mayChangeWithoutRequest()) {
                toReport.add(attempt);
            }
            reconciler.takeRequest(now).ifPresent(request -> {
                calls.add(new Call(attempt, request, false));
                slots.take(request.key().namespace(), Bulk.sizeOf(request.body()));
            });
            if (eventLists < Timeouts.MAX_EVENT_LISTS_IN_FLIGHT) {
                reconciler.takeEventList(now).ifPresent(request -> {
                    calls.add(new Call(attempt, request, true));
                    eventLists++;
                });
            }
        }
        return calls;
    }

    void replied(Call call, Reply reply, Instant now) {
        if (call.isSearch()) {
            eventLists--;
            touchIfKnown(call.attempt()).ifPresent(reconciler -> reconciler.eventsListed(reply));
            return;
        }
        String namespace = call.request().key().namespace();
        slots.release(namespace, Bulk.sizeOf(call.request().body()));
        touch(call.attempt(), namespace).replied(reply, now);
    }

    /** Covers every attempt that has changed, since an object that nobody has declared is deleted. */
    void declareUses() {
        toDecide.stream()
                .map(due -> attempts.get(due.attempt()))
                .filter(Objects::nonNull)
                .forEach(MirroringReconciler::declareUses);
    }

    /** Call when something has changed that any report may depend on. */
    void checkAllReports() {
        toReport.addAll(attempts.keySet());
    }

    /** Forgets what the manager has been told. */
    void reportAllAgain() {
        reported.clear();
        checkAllReports();
    }

    /** The reports that have changed. An attempt is forgotten once it is reported as gone. */
    List<AttemptReport> takeReports() {
        List<AttemptReport> reports = new ArrayList<>();
        for (Attempt attempt : toReport) {
            MirroringReconciler reconciler = Objects.requireNonNull(attempts.get(attempt));
            reconciler.report().ifPresent(report -> {
                if (!report.equals(reported.put(attempt, report))) {
                    reports.add(report);
                }
                if (report.phase() == AttemptReport.Phase.GONE) {
                    attempts.remove(attempt);
                    worker.followed().use(attempt, Set.of(), Map.of());
                    reported.remove(attempt);
                    tombstones.add(attempt, reconciler.deletedUids());
                }
            });
        }
        toReport.clear();
        return reports;
    }

    /** A pod that Kueue started does not say whose it is, so only a copy or an order makes its attempt this hub's. */
    boolean isOurs(Attempt attempt) {
        return !attempt.isInherited() || attempts.containsKey(attempt) || tombstones.has(attempt);
    }

    Optional<MirroringReconciler> touchIfKnown(@Nullable Attempt attempt) {
        return attempt != null && attempts.containsKey(attempt) ? Optional.of(touch(attempt, "")) : Optional.empty();
    }

    /** The attempt's reconciler, marked for a new decision and report because the caller is about to change it. */
    MirroringReconciler touch(Attempt attempt, String namespace) {
        toReport.add(attempt);
        boolean inherits = attempt.isInherited() && !attempts.containsKey(attempt);
        MirroringReconciler reconciler =
                attempts.computeIfAbsent(attempt, first -> new MirroringReconciler(attempt, namespace, worker));
        markDue(attempt, reconciler);
        if (inherits) {
            reconciler.claimAmong(pods);
        }
        // GONE is final, and the manager will not repeat its order, so whatever a lagging watch shows later is removed.
        if (tombstones.has(attempt)) {
            reconciler.remove(false, null);
        }
        return reconciler;
    }

    private void markDue(Attempt attempt, MirroringReconciler reconciler) {
        toDecide.add(new Due(attempt, reconciler.namespace()), reconciler.isOnlyTidying() ? 1 : 0);
    }
}
