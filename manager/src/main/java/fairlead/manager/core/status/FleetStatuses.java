package fairlead.manager.core.status;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import fairlead.api.worker.Link;
import fairlead.manager.core.Event;
import fairlead.manager.core.workers.AccessDenials;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.Worker;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.lifecycle.input.OrphanedCopy;
import fairlead.manager.queues.AdmissionChecks;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.IgnoredFields;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.nodes.NodeTotals;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The statuses of WorkerClusters, MultiKueueClusters and MultiKueue admission checks. */
public record FleetStatuses(
        ObjectCache shelf,
        QueueCatalog catalog,
        WorkerRegistry workers,
        Scheduler scheduler,
        WorkloadCache entries,
        ClusterCircuitBreaker streaks,
        Instant now) {
    private static final String NO_MEMBERS =
            "Its MultiKueueConfig lists no cluster and selects none. Name one there, or label a WorkerCluster.";
    private static final List<String> ALWAYS_SHOWN = List.of(Resources.CPU, "memory");

    public List<DesiredStatus> all() {
        List<DesiredStatus> all = new ArrayList<>();
        for (Worker worker : workers.all()) {
            shelf.get(HubTypes.WORKER_CLUSTER, worker.name).ifPresent(object -> all.add(workerCluster(object, worker)));
            shelf.get(HubTypes.MULTIKUEUE_CLUSTER, worker.name)
                    .ifPresent(object -> all.add(new DesiredStatus(HubTypes.MULTIKUEUE_CLUSTER, object, now)
                            .condition("Active", fault(worker), new Problem("Active", "Connected"))));
        }
        for (ObjectNode check : shelf.list(HubTypes.CHECK)) {
            if (AdmissionChecks.isMultiKueue(check)) {
                all.add(check(check));
            }
            AdmissionChecks.unsupported(check)
                    .ifPresent(why ->
                            all.add(new DesiredStatus(HubTypes.CHECK, check, now).condition("Active", false, why)));
        }
        return all;
    }

    /** Each MultiKueueCluster gets a WorkerCluster, which goes when it does. */
    public List<Request> missingWorkerClusters() {
        return shelf.list(HubTypes.MULTIKUEUE_CLUSTER).stream()
                .map(Meta::of)
                .filter(meta -> !meta.deleting() && workers.find(meta.name()).isEmpty())
                .map(meta -> {
                    ObjectNode worker = HubTypes.WORKER_CLUSTER.newObject(meta.key());
                    worker.withArray("/metadata/ownerReferences").add(HubTypes.MULTIKUEUE_CLUSTER.reference(meta));
                    worker.putObject("spec");
                    return Request.create(HubTypes.WORKER_CLUSTER, worker);
                })
                .toList();
    }

    private DesiredStatus workerCluster(ObjectNode object, Worker worker) {
        Worker.Session session = worker.session;
        Link link = session == null ? Link.NONE : session.link();
        String how = link == Link.AGENT ? "The agent has dialled in." : "Connected through the kubeconfig.";
        DesiredStatus status = new DesiredStatus(HubTypes.WORKER_CLUSTER, object, now)
                .condition("Ready", fault(worker), new Problem("Connected", how))
                .warning("UnknownCopies", strays(worker))
                .warning(AccessDenials.CONDITION, Optional.ofNullable(worker.denial))
                .warning("KindsNotWatched", blindSpots(worker))
                .warning("ResultsUnguarded", unguarded(worker))
                .warning("JobsFailing", streaks.problemOn(worker.name))
                .warning("PoolsUnavailable", worker.profile.poolFault().or(() -> slowPools(worker)));
        worker.profile
                .drainDeadline()
                .ifPresentOrElse(
                        deadline -> drained(status, jobsOn(worker), deadline),
                        () -> worker.profile
                                .drainFault()
                                .ifPresentOrElse(
                                        why -> status.condition("Drained", false, why),
                                        () -> status.warning("Drained", Optional.empty())));
        for (Event.Probe probe : Event.Probe.values()) {
            Event.Probed probed = worker.probes.get(probe);
            if (shelf.get(HubTypes.MULTIKUEUE_CLUSTER, worker.name).isEmpty()) {
                status.warning(probe.condition, Optional.empty());
            } else if (probed != null) {
                status.condition(probe.condition, probed.passed(), probed.detail());
            }
        }
        ObjectNode fields = status.fields().set("link", Json.MAPPER.valueToTree(link));
        fields.remove(List.of(
                "lastLink", "agentMissing", "lostAttempts", "clusterId", "nodes", "capacity", "free", "freeGpus"));
        if (!worker.isReachable() && worker.lastLink != Link.NONE) {
            fields.set("lastLink", Json.MAPPER.valueToTree(worker.lastLink));
        }
        if (worker.hadAgent && !worker.hasAgent()) {
            fields.put("agentMissing", true);
        }
        workers.orphans()
                .lostAttempts(worker, catalog, now)
                .forEach(id -> fields.withArrayProperty("lostAttempts").add(id));
        if (!worker.clusterId.isEmpty()) {
            fields.put("clusterId", worker.clusterId);
        }
        if (session != null && worker.isReachable()) {
            NodeTotals totals = scheduler.totals(worker.name);
            Resources capacity = totals.allocatable();
            Resources free = totals.free();
            long gpus = free.names().stream()
                    .filter(FleetStatuses::isGpu)
                    .mapToLong(free::get)
                    .sum();
            fields.put("nodes", totals.nodes())
                    .put("kubernetesVersion", session.hello().kubernetesVersion())
                    .put("agentVersion", session.hello().agentVersion())
                    .set("capacity", quantities(capacity, capacity))
                    .set("free", quantities(free, capacity))
                    .set("freeGpus", Json.number(gpus))
                    .set("jobKinds", Json.MAPPER.valueToTree(worker.kinds.served()));
        }
        return status;
    }

    /** Those that were moved while it was out of reach may still run there. */
    private int jobsOn(Worker worker) {
        return Math.max(
                entries.countOn(worker.name),
                workers.orphans().lostAttempts(worker, catalog, now).size());
    }

    private static void drained(DesiredStatus status, int jobs, Instant deadline) {
        status.condition(
                "Drained",
                jobs == 0,
                jobs == 0
                        ? new Problem("Drained", "No job is left. Remove spec.drainDeadline to use the cluster again.")
                        : new Problem(
                                "Draining",
                                "Jobs still there: %d. Those that have not ended by %s are moved."
                                        .formatted(jobs, deadline)));
    }

    private static Optional<Problem> slowPools(Worker worker) {
        List<String> pools = worker.slowPools.entrySet().stream()
                .map(pool -> pool.getKey() + " until " + Conditions.timestamp(pool.getValue()))
                .toList();
        return pools.isEmpty()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "ScaleUpTimedOut",
                        "Nodes did not come in time, so these pools are avoided: " + Text.few(pools, ", ")
                                + ". Check the cluster's autoscaler."));
    }

    private DesiredStatus check(ObjectNode object) {
        Resolved<List<String>> clusters =
                AdmissionChecks.clusters(ObjectKey.of(object).name(), shelf);
        List<String> names = clusters.found().orElse(List.of());
        List<String> away = names.stream()
                .filter(name -> workers.find(name).filter(Worker::isReachable).isEmpty())
                .toList();
        String which =
                "Not registered or out of reach: " + Text.few(away, ", ") + ". See kubectl get workerclusters -o wide.";
        Optional<Problem> fault = clusters.fault()
                .or(() -> away.size() == names.size()
                        ? Optional.of(new Problem("NoUsableClusters", names.isEmpty() ? NO_MEMBERS : which))
                        : Optional.empty());
        return new DesiredStatus(HubTypes.CHECK, object, now)
                .condition(
                        "Active",
                        fault,
                        away.isEmpty()
                                ? new Problem("Active", "Every cluster is in reach.")
                                : new Problem("SomeActiveClusters", which))
                .ignoring(IgnoredFields.inReferenced(
                        HubTypes.CONFIG, Json.text(object.at("/spec/parameters/name")), shelf));
    }

    private static Optional<Problem> fault(Worker worker) {
        return worker.isReachable() ? Optional.empty() : Optional.of(worker.whyUnreachable());
    }

    private static Optional<Problem> unguarded(Worker worker) {
        return worker.kinds.unguarded().isEmpty()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "PermissionMissing",
                        ("The agent may not patch %s, so a job whose finished copy is deleted while Fairlead is down runs"
                                        + " again. Add that verb to its role, as in deploy/agent-rbac.yaml.")
                                .formatted(Text.few(worker.kinds.unguarded(), ", "))));
    }

    private static Optional<Problem> blindSpots(Worker worker) {
        Collection<String> faults = worker.kinds.faults().values();
        return faults.isEmpty() || !worker.isReachable()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "WatchBroken",
                        "Some kinds of job cannot go there: " + Text.few(faults, "; ")
                                + ". Check the agent's role and the CRDs."));
    }

    /** It names no job, since whoever may see the fleet may not see every namespace. */
    private static Optional<Problem> strays(Worker worker) {
        long running =
                worker.strays.values().stream().filter(OrphanedCopy::mayRun).count();
        return worker.strays.isEmpty()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "NoRecordOnHub",
                        ("The worker holds copies from this hub that no Workload accounts for: %d running and %d finished."
                                        + " The manager's log names them. Each is adopted when its job is restored, or"
                                        + " deleted with \"fairlead discard %s\".")
                                .formatted(running, worker.strays.size() - running, worker.name)));
    }

    /** A resource that has run out shows as 0, instead of vanishing. */
    private static ObjectNode quantities(Resources amounts, Resources capacity) {
        ObjectNode quantities = Json.object();
        Stream.concat(ALWAYS_SHOWN.stream(), capacity.names().stream())
                .forEach(name -> quantities.put(name, Quantities.round(name, amounts.get(name))));
        return quantities;
    }

    static boolean isGpu(String resource) {
        return resource.endsWith("/gpu")
                || resource.equals("gpu.intel.com/i915")
                || resource.equals("gpu.intel.com/xe");
    }
}
