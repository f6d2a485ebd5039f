package fairlead.manager.core.explain;

import fairlead.api.Json;
import fairlead.api.inspect.Explanation;
import fairlead.api.inspect.PendingWorkloadsSummary;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.core.workloads.WorkloadEntry;
import fairlead.manager.core.workloads.WorkloadReconciler;
import fairlead.manager.lifecycle.Lifecycle;
import fairlead.manager.lifecycle.WorkloadExplainer;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Answers users' questions from the core's state, and changes none of it. Good until the core next does anything. */
public final class Inspection {
    private static final Comparator<HubWorkload> BY_PRIORITY_THEN_AGE = Comparator.comparingInt(Inspection::priority)
            .reversed()
            .thenComparing(workload -> workload.meta().created());

    private final WorkloadCache entries;
    private final ObjectCache shelf;
    private final QueueCatalog catalog;
    private final Scheduler scheduler;
    private final WorkloadReconciler reconciler;
    private final Instant now;

    public Inspection(
            WorkloadCache entries,
            ObjectCache shelf,
            QueueCatalog catalog,
            Scheduler scheduler,
            WorkloadReconciler reconciler,
            Instant now) {
        this.entries = entries;
        this.shelf = shelf;
        this.catalog = catalog;
        this.scheduler = scheduler;
        this.reconciler = reconciler;
        this.now = now;
    }

    /** Empty if there is no such Workload. */
    public Optional<Explanation> explain(ObjectKey key) {
        return entries.find(key).map(WorkloadEntry::workload).map(workload -> {
            HubJob job = jobOf(workload);
            String clusterQueue = workload.admission() == null
                    ? catalog.clusterQueueOf(workload.localQueue())
                    : workload.admission().clusterQueue();
            List<ObjectKey> pending = pendingIn(clusterQueue).stream()
                    .map(other -> other.meta().key())
                    .toList();
            int position = pending.indexOf(key);
            Explanation.Job subject = job == null
                    ? new Explanation.Job(
                            HubTypes.WORKLOAD.apiVersion(),
                            HubTypes.WORKLOAD.kind(),
                            key.namespace(),
                            key.name(),
                            key.name())
                    : subject(job, key.name());
            WorkloadExplainer explainer =
                    new WorkloadExplainer(reconciler.preview(key, job, workload, catalog, now), workload);
            Explanation base = explainer.explain(
                    subject, queue(workload, clusterQueue, position < 0 ? null : position, pending.size()));
            return scheduler
                    .appraise(key)
                    .map(fit -> explainer.withFit(base, fit))
                    .orElse(base);
        });
    }

    /** For a job as the webhook would have it stored, were it submitted now. */
    public Explanation preview(JobKind kind, ObjectNode object) {
        ObjectNode submitted = object.deepCopy();
        submitted.withObjectProperty("metadata").put("creationTimestamp", now.toString());
        HubJob job = HubJob.parse(kind, submitted, shelf);
        // No stored Workload can have this name, so the job is given nothing that is set aside for one.
        ObjectKey key = new ObjectKey(job.meta().key().namespace(), "");
        HubWorkload workload = WorkloadExplainer.workloadFor(key, job, catalog);
        ReconcileInput situation = reconciler.preview(key, job, workload, catalog, now);
        String clusterQueue = catalog.clusterQueueOf(workload.localQueue());
        int others = pendingIn(clusterQueue).size();
        Optional<Claim.Pending> claim = Lifecycle.of(situation).claim() instanceof Claim.Pending waiting
                ? Optional.of(waiting)
                : Optional.empty();
        Integer position = claim.map(waiting -> scheduler.aheadOf(key, waiting)).orElse(null);
        WorkloadExplainer explainer = new WorkloadExplainer(situation, workload);
        Explanation base = explainer.explain(
                subject(job, ""), queue(workload, clusterQueue, position, others + (claim.isPresent() ? 1 : 0)));
        return claim.flatMap(waiting -> scheduler.appraise(key, waiting))
                .map(fit -> explainer.withFit(base, fit))
                .orElse(base);
    }

    /** A page of a LocalQueue or, for a key without a namespace, of a ClusterQueue. Empty if there is no such queue. */
    public Optional<PendingWorkloadsSummary> pending(ObjectKey queue, long offset, long limit) {
        boolean isLocal = !queue.namespace().isEmpty();
        if (shelf.get(isLocal ? HubTypes.LOCAL_QUEUE : HubTypes.CLUSTER_QUEUE, queue)
                .isEmpty()) {
            return Optional.empty();
        }
        List<HubWorkload> all = pendingIn(isLocal ? catalog.clusterQueueOf(queue) : queue.name());
        Map<ObjectKey, Integer> seen = new HashMap<>();
        List<PendingWorkloadsSummary.Item> page = new ArrayList<>();
        for (int position = 0; position < all.size() && page.size() < limit; position++) {
            HubWorkload workload = all.get(position);
            int local = seen.merge(workload.localQueue(), 1, Integer::sum) - 1;
            if (isLocal ? workload.localQueue().equals(queue) && local >= offset : position >= offset) {
                page.add(item(workload, position, local));
            }
        }
        return Optional.of(new PendingWorkloadsSummary(page));
    }

    /** In the order in which the scheduler takes them. Those that it cannot consider now, as in a backoff, come last. */
    private List<HubWorkload> pendingIn(String clusterQueue) {
        Set<ObjectKey> localQueues = shelf.list(HubTypes.LOCAL_QUEUE).stream()
                .filter(queue -> Json.text(queue.at("/spec/clusterQueue")).equals(clusterQueue))
                .map(ObjectKey::of)
                .collect(Collectors.toSet());
        Map<ObjectKey, HubWorkload> rest = new LinkedHashMap<>();
        entries.workloads()
                .filter(workload -> workload.admission() == null
                        && localQueues.contains(workload.localQueue())
                        && workload.isActive()
                        && !workload.isFinished()
                        && !scheduler.holdsQuota(workload.meta().key()))
                .forEach(workload -> rest.put(workload.meta().key(), workload));
        List<HubWorkload> pending = new ArrayList<>();
        scheduler
                .line(clusterQueue)
                .forEach(key -> Optional.ofNullable(rest.remove(key)).ifPresent(pending::add));
        rest.values().stream().sorted(BY_PRIORITY_THEN_AGE).forEach(pending::add);
        return pending;
    }

    private @Nullable HubJob jobOf(HubWorkload workload) {
        return entries.find(workload.meta().key()).map(WorkloadEntry::job).orElse(null);
    }

    private PendingWorkloadsSummary.Item item(HubWorkload workload, int position, int local) {
        Meta meta = workload.meta();
        List<PendingWorkloadsSummary.Owner> owners = Stream.ofNullable(jobOf(workload))
                .map(job -> new PendingWorkloadsSummary.Owner(
                        job.kind().type().apiVersion(),
                        job.kind().type().kind(),
                        job.meta().name(),
                        job.meta().uid()))
                .toList();
        return new PendingWorkloadsSummary.Item(
                new PendingWorkloadsSummary.Metadata(
                        meta.name(), meta.key().namespace(), meta.created().toString(), owners),
                priority(workload),
                workload.localQueue().name(),
                position,
                local);
    }

    private static Explanation.Job subject(HubJob job, String workload) {
        return new Explanation.Job(
                job.kind().type().apiVersion(),
                job.kind().type().kind(),
                job.meta().key().namespace(),
                job.meta().name(),
                workload);
    }

    private static Explanation.Queue queue(
            HubWorkload workload, String clusterQueue, @Nullable Integer position, int pending) {
        return new Explanation.Queue(workload.localQueue().name(), clusterQueue, priority(workload), position, pending);
    }

    private static int priority(HubWorkload workload) {
        return Objects.requireNonNullElse(workload.spec().priority(), 0);
    }
}
