package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.pods.PodInfo;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.faults.PodEnd;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.pods.GroupOrder;
import fairlead.api.kinds.pods.LiveRecord;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.PodStatuses;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/**
 * Drives an attempt of any kind, and adds what the {@link GatedKind gated kinds} need. The report of a StatefulSet or a
 * LeaderWorkerSet lists its pods. A pod group has no copy, so its {@link GroupMembers} take the orders, and only the
 * proof that no pod is left is made as for any other attempt. Topology gates are lifted here, since
 * that takes a view of all the pods of a group.
 */
public final class MirroringReconciler extends AttemptReconciler {
    private record Removed(boolean keepResult, @Nullable Progress storedOnHub) {}

    private final Attempt attempt;
    private final WorkerContext worker;
    /** By UID, the pods that the copy's controller has made. */
    private final Map<String, ReportedPod> replicas = new TreeMap<>();

    /** The members whose results the hub has stored. An old order may be repeated after a newer one, so they only accumulate. */
    private final Set<String> storedMembers = new HashSet<>();

    private @Nullable GroupMembers group;
    /** An order to remove the attempt may come before it is known to be a group's. */
    private @Nullable Removed removed;

    private boolean awaitsOwnReply;
    private @Nullable Exchange ungating;
    private Instant ungateAt = Instant.MIN;
    private int failedUngatings;

    public MirroringReconciler(Attempt attempt, String namespace, WorkerContext worker) {
        super(attempt, namespace, worker);
        this.attempt = attempt;
        this.worker = worker;
    }

    /** The attempt that a watched object is the copy of or, for a pod, that it belongs to in any way. */
    public static Optional<Attempt> attemptOf(Copy seen, String origin) {
        return seen.kind() instanceof PodKind
                ? Attempt.of(seen.meta().labels(), origin)
                : Copies.attemptOf(seen.kind(), seen.meta(), origin);
    }

    public String namespace() {
        return tracker().key().namespace();
    }

    /** Whether the copy's result is known, so that no job waits for this attempt's requests. */
    public boolean isOnlyTidying() {
        return tracker().result().hasEnded() && !isResultInDoubt() && pods().isEmpty();
    }

    /** Takes the job of the attempt's first assignment, and rejects one that this worker cannot or may not run. */
    public void accept(ObjectNode job) {
        try {
            worker.served().get().stream()
                    .filter(kind -> kind.type().isTypeOf(job))
                    .findFirst()
                    .ifPresentOrElse(
                            kind -> worker.refusal()
                                    .apply(kind.type(), ObjectKey.of(job).namespace())
                                    .ifPresentOrElse(this::reject, () -> start(kind, job)),
                            () -> reject("it does not serve this kind of job. Install its CRD there."));
        } catch (InvalidInputException | JacksonException unreadable) {
            reject("its agent cannot read the job: " + Text.cause(unreadable));
        }
    }

    private void start(JobKind kind, ObjectNode job) {
        GroupOrder.in(job).ifPresentOrElse(order -> groupOf(order.group()).obey(order), () -> assign(kind, job));
    }

    @Override
    public void amend(ObjectNode fields) {
        if (group == null) {
            super.amend(fields);
        } else {
            GroupOrder.in(fields).ifPresent(group::obey);
        }
    }

    @Override
    public void release() {
        if (group == null) {
            super.release();
        } else {
            group.release();
        }
    }

    public void remove(Message.Remove order) {
        storedMembers.addAll(order.storedMembers());
        remove(order.keepResult(), order.storedProgress());
    }

    @Override
    public void remove(boolean keepResult, @Nullable Progress storedOnHub) {
        removed = new Removed(keepResult, storedOnHub);
        if (group == null) {
            super.remove(keepResult, storedOnHub);
        } else {
            group.remove(keepResult, storedOnHub);
        }
    }

    /** Also takes a pod that has the attempt's labels and is no copy. */
    @Override
    public void copyStored(Copy seen) {
        Meta meta = seen.meta();
        if (!(seen.kind() instanceof PodKind)) {
            super.copyStored(seen);
        } else if (Copies.attemptOf(seen.kind(), meta, worker.origin()).isEmpty()) {
            replicaStored(seen);
        } else {
            // The watch of members shows a lost member before the members that fail of it.
            PodEnd.of(seen.object()).ifPresent(pods().lost()::podEnded);
            // A member that Kueue has created names its group only in Kueue's way.
            Optional.ofNullable(meta.annotations().get(PodNames.MEMBER_OF_ANNOTATION))
                    .or(() -> PodNames.groupOf(meta))
                    .ifPresentOrElse(
                            name -> groupOf(new ObjectKey(meta.key().namespace(), name))
                                    .stored(seen),
                            () -> super.copyStored(seen));
        }
    }

    /** A replica that has ended or is terminating is about to be replaced, so the hub's pod waits for its successor. */
    private void replicaStored(Copy pod) {
        Meta meta = pod.meta();
        if (meta.deleting() || PodStatuses.isFinal(pod.status())) {
            replicas.remove(meta.uid());
        } else {
            replicas.put(meta.uid(), ReportedPod.ofReplica(meta, pod.status()));
        }
    }

    @Override
    public void copyDeleted(String uid) {
        if (group != null) {
            group.deleted(uid);
        } else if (replicas.remove(uid) == null) {
            super.copyDeleted(uid);
        }
    }

    @Override
    public void podStored(PodInfo pod, boolean isNew) {
        super.podStored(pod, isNew);
        if (group != null) {
            group.podStored(pod);
        }
    }

    /** Call when the node of one of the attempt's pods has gone down, or is being emptied, or is well again. */
    public void nodeChanged(PodInfo pod) {
        pods().checkNodeOf(pod);
    }

    @Override
    public void podGone(ObjectKey key) {
        super.podGone(key);
        if (group != null) {
            group.podGone(key);
        }
    }

    @Override
    public void declareUses() {
        if (group == null || group.areRemoved()) {
            super.declareUses();
        } else {
            group.declareUses();
        }
    }

    @Override
    public Optional<Request> takeRequest(Instant now) {
        return ungating != null ? Optional.empty() : takeRequestForCopies(now).or(() -> takeUngating(now));
    }

    private Optional<Request> takeUngating(Instant now) {
        boolean runsUndisturbed =
                group == null ? tracker().running().isPresent() : group.isRunning() && !group.awaitsReply();
        if (runsUndisturbed && removed == null && !awaitsOwnReply && !now.isBefore(ungateAt)) {
            ungating = pods().ungateNext().orElse(null);
        }
        return Optional.ofNullable(ungating).map(Exchange::request);
    }

    private Optional<Request> takeRequestForCopies(Instant now) {
        if (group != null) {
            if (group.awaitsReply() || awaitsOwnReply) {
                return Optional.empty();
            }
            Optional<Request> request = group.takeRequest(now);
            pods().copyChanged(group.asCopy());
            if (!group.areRemoved()) {
                return request;
            }
            super.remove(false, null);
        }
        Optional<Request> own = super.takeRequest(now);
        awaitsOwnReply |= own.isPresent();
        return own;
    }

    @Override
    public void replied(Reply reply, Instant now) {
        if (ungating != null) {
            failedUngatings = ungating.handler().replied(reply, now) ? 0 : failedUngatings + 1;
            ungateAt = failedUngatings == 0 ? now : now.plus(Timeouts.RETRY.after(failedUngatings));
            ungating = null;
        } else if (group != null && group.awaitsReply()) {
            group.replied(reply, now);
        } else {
            awaitsOwnReply = false;
            super.replied(reply, now);
        }
    }

    @Override
    public Optional<Request> takeEventList(Instant now) {
        if (group == null) {
            return super.takeEventList(now);
        }
        return group.isRunning() ? pods().takeEventList(group.asCopy(), now) : Optional.empty();
    }

    @Override
    public void eventsListed(Reply reply) {
        if (group == null) {
            super.eventsListed(reply);
        } else {
            pods().eventsListed(reply, group.asCopy());
        }
    }

    @Override
    public boolean isIdle() {
        return group == null ? super.isIdle() : group.isIdle();
    }

    @Override
    public boolean mayChangeWithoutRequest() {
        return group != null || super.mayChangeWithoutRequest();
    }

    @Override
    public boolean isResultInDoubt() {
        return group == null ? super.isResultInDoubt() : group.isResultInDoubt();
    }

    @Override
    public Set<String> deletedUids() {
        Set<String> all = new HashSet<>(super.deletedUids());
        all.addAll(group == null ? Set.of() : group.deletedUids());
        return all;
    }

    @Override
    public Optional<AttemptReport> report() {
        if (group != null && !group.areRemoved()) {
            return group.report(pods());
        }
        return super.report();
    }

    @Override
    Copy asReported(Copy running) {
        return running.kind() instanceof ReplicatedKind
                ? new Copy(
                        running.kind(),
                        running.meta(),
                        Json.object()
                                .setAll(running.object())
                                .set("status", ReportedPod.addTo(running.status(), replicasOf(running))))
                : running;
    }

    /** A copy counts as edited only once its controller has seen the edit, since its revision is the old one until then. */
    private List<ReportedPod> replicasOf(Copy copy) {
        long generation = copy.meta().generation();
        boolean isObserved = copy.status().path("observedGeneration").asLong(generation) >= generation;
        String live = isObserved ? LiveRecord.on(copy.object()).digest() : "";
        return Stream.concat(
                        replicas.values().stream(), pods().stream().flatMap(pod -> Stream.ofNullable(pod.replica())))
                .map(pod -> new ReportedPod(pod.name(), "", live, pod.revision(), pod.status()))
                .toList();
    }

    private GroupMembers groupOf(ObjectKey key) {
        if (group == null) {
            group = new GroupMembers(attempt, key, worker, storedMembers::contains);
            tracker().expect(PodGroupKind.GROUP, key);
            if (removed != null) {
                group.remove(removed.keepResult(), removed.storedOnHub());
            }
        }
        return group;
    }
}
