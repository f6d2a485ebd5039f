package fairlead.manager.metrics;

import static fairlead.manager.metrics.Metric.counter;
import static fairlead.manager.metrics.Metric.gauge;

import fairlead.api.resources.Quantities;
import fairlead.api.worker.Link;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaSpec;
import java.util.Locale;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.Stream;

/** The series that a census sets: how things stand. */
record Gauges(SeriesRegistry series) {
    private static final String QUEUE = "cluster_queue";
    private static final String CLUSTER = "cluster";
    private static final String RESOURCE = "resource";

    private static final Metric PENDING =
            gauge("kueue_pending_workloads", "Workloads that wait for quota", QUEUE, "status");
    private static final Metric UNADMITTED = gauge(
            "kueue_unadmitted_workloads",
            "Workloads that are not admitted, by why",
            QUEUE,
            "reason",
            "underlying_cause");
    private static final Metric RESERVING =
            gauge("kueue_reserving_active_workloads", "Workloads that hold quota", QUEUE);
    private static final Metric ADMITTED =
            gauge("kueue_admitted_active_workloads", "Admitted workloads that have not finished", QUEUE);
    private static final Metric STATUS =
            gauge("kueue_cluster_queue_status", "1 for the status that it is in", QUEUE, "status");
    private static final Metric INFO =
            gauge("kueue_cluster_queue_info", "Its place among the cohorts", QUEUE, "parent_cohort", "root_cohort");
    private static final Metric SHARE =
            gauge("kueue_cluster_queue_weighted_share", "Its share under fair sharing", QUEUE, "cohort");
    private static final Metric ASKED =
            gauge("kueue_cluster_queue_resource_pending", "What its waiting workloads ask for", QUEUE, RESOURCE);
    private static final Metric NOMINAL = quota("nominal_quota", "Its own quota");
    private static final Metric BORROWING = quota("borrowing_limit", "The most that it may borrow");
    private static final Metric LENDING = quota("lending_limit", "The most that it may lend");
    private static final Metric RESERVATION = quota("resource_reservation", "Quota that is reserved");
    private static final Metric USAGE = quota("resource_usage", "Quota that admitted workloads use");
    private static final Metric LONGEST_WAIT =
            gauge("fairlead_longest_wait_seconds", "How long its oldest waiting workload has waited", QUEUE);

    private static final Metric LOCAL_PENDING = PENDING.byLocalQueue();
    private static final Metric LOCAL_RESERVING = RESERVING.byLocalQueue();
    private static final Metric LOCAL_ADMITTED = ADMITTED.byLocalQueue();
    private static final Metric LOCAL_STATUS = gauge(
            "kueue_local_queue_status", "1 for the status of its Active condition", "name", "namespace", "active");
    private static final Metric LOCAL_RESERVATION = gauge(
            "kueue_local_queue_resource_reservation",
            "Quota that is reserved",
            "name",
            "namespace",
            "flavor",
            RESOURCE);
    private static final Metric LOCAL_USAGE = gauge(
            "kueue_local_queue_resource_usage",
            "Quota that admitted workloads use",
            "name",
            "namespace",
            "flavor",
            RESOURCE);

    private static final Metric COHORT_INFO =
            gauge("kueue_cohort_info", "Its place among the cohorts", "cohort", "parent_cohort", "root_cohort");
    private static final Metric COHORT_SHARE =
            gauge("kueue_cohort_weighted_share", "Its share under fair sharing", "cohort");

    private static final Metric LINK = gauge("fairlead_cluster_link", "1 for the link that it has", CLUSTER, "link");
    private static final Metric READY = gauge("fairlead_cluster_ready", "1 while it is in reach", CLUSTER);
    private static final Metric OPEN = gauge(
            "fairlead_cluster_schedulable", "1 while it is in reach, and not cordoned, drained or given up", CLUSTER);
    private static final Metric FAILING = gauge(
            "fairlead_cluster_failing_jobs",
            "1 while a namespace avoids it because job after job failed there",
            CLUSTER);
    private static final Metric JOBS =
            gauge("fairlead_cluster_workloads", "Unfinished workloads that are assigned to it", CLUSTER);
    private static final Metric STRAYS =
            gauge("fairlead_cluster_unknown_copies", "Copies that no Workload accounts for", CLUSTER);
    private static final Metric OVERDUE = gauge(
            "fairlead_cluster_overdue_stops", "Attempts that have not stopped within their grace period", CLUSTER);
    private static final Metric NODES = gauge("fairlead_cluster_nodes", "Nodes that can take pods", CLUSTER);
    private static final Metric CAPACITY =
            gauge("fairlead_cluster_capacity", "What those nodes can allocate", CLUSTER, RESOURCE);
    private static final Metric FREE = gauge("fairlead_cluster_free", "What no pod takes of that", CLUSTER, RESOURCE);
    private static final Metric GPU_TIME = counter(
            "fairlead_gpu_seconds_total",
            "GPUs that admitted workloads held, times for how long",
            QUEUE,
            CLUSTER,
            RESOURCE);

    void show(MetricsSnapshot census) {
        census.clusterQueues().forEach(this::clusterQueue);
        census.localQueues().forEach(this::localQueue);
        census.clusters().forEach(this::cluster);
        Stream.concat(Stream.of(""), census.clusters().stream().map(MetricsSnapshot.Cluster::name))
                .forEach(cluster -> series.set(
                        OVERDUE,
                        census.overdueStops().getOrDefault(cluster, 0),
                        cluster.isEmpty() ? Counters.HUB : cluster));
        for (MetricsSnapshot.Cohort cohort : census.cohorts()) {
            series.set(COHORT_INFO, 1, cohort.name(), cohort.parent(), cohort.root());
            cohort.share().ifPresent(share -> series.set(COHORT_SHARE, share(share), cohort.name()));
        }
        census.gpuSeconds()
                .forEach((account, seconds) -> series.set(
                        GPU_TIME,
                        seconds,
                        account.clusterQueue(),
                        account.cluster().isEmpty() ? Counters.HUB : account.cluster(),
                        account.resource()));
    }

    private void clusterQueue(MetricsSnapshot.ClusterQueue queue) {
        String name = queue.name();
        MetricsSnapshot.Load load = queue.load();
        pending(load, (status, count) -> series.set(PENDING, count, name, status));
        load.pending().forEach((why, count) -> series.set(UNADMITTED, count, name, "NoReservation", why));
        series.set(UNADMITTED, load.reserving() - load.admitted(), name, "UnsatisfiedAdmissionChecks", "");
        series.set(RESERVING, load.reserving(), name);
        series.set(ADMITTED, load.admitted(), name);
        series.set(LONGEST_WAIT, (double) load.longestWait().toSeconds(), name);
        series.set(STATUS, flag(queue.active()), name, "active");
        series.set(STATUS, flag(!queue.active()), name, "pending");
        series.set(INFO, 1, name, queue.cohort(), queue.rootCohort());
        queue.share().ifPresent(share -> series.set(SHARE, share(share), name, queue.cohort()));
        for (Map.Entry<FlavorResource, QuotaSpec.Limits> quota : queue.quotas().entrySet()) {
            FlavorResource item = quota.getKey();
            String resource = item.resource();
            String[] labels = {queue.cohort(), name, item.flavor(), resource};
            series.set(NOMINAL, units(resource, quota.getValue().nominal()), labels);
            series.set(BORROWING, units(resource, quota.getValue().borrowingLimit()), labels);
            series.set(LENDING, units(resource, quota.getValue().lendingLimit()), labels);
            series.set(RESERVATION, units(resource, load.reserved().get(item)), labels);
            series.set(USAGE, units(resource, load.used().get(item)), labels);
            series.set(ASKED, units(resource, load.asked().get(resource)), name, resource);
        }
    }

    private void localQueue(MetricsSnapshot.LocalQueue queue) {
        String name = queue.key().name();
        String namespace = queue.key().namespace();
        MetricsSnapshot.Load load = queue.load();
        pending(load, (status, count) -> series.set(LOCAL_PENDING, count, name, namespace, status));
        series.set(LOCAL_RESERVING, load.reserving(), name, namespace);
        series.set(LOCAL_ADMITTED, load.admitted(), name, namespace);
        series.set(LOCAL_STATUS, flag(queue.active()), name, namespace, "True");
        series.set(LOCAL_STATUS, flag(!queue.active()), name, namespace, "False");
        for (FlavorResource item : queue.items()) {
            String[] labels = {name, namespace, item.flavor(), item.resource()};
            series.set(LOCAL_RESERVATION, units(item.resource(), load.reserved().get(item)), labels);
            series.set(LOCAL_USAGE, units(item.resource(), load.used().get(item)), labels);
        }
    }

    private void cluster(MetricsSnapshot.Cluster cluster) {
        String name = cluster.name();
        for (Link link : Link.values()) {
            series.set(LINK, flag(link == cluster.link()), name, link.name().toLowerCase(Locale.ROOT));
        }
        series.set(READY, flag(cluster.ready()), name);
        series.set(OPEN, flag(cluster.open()), name);
        series.set(FAILING, flag(cluster.failsJobs()), name);
        series.set(JOBS, cluster.jobs(), name);
        if (!cluster.ready()) {
            return;
        }
        series.set(STRAYS, cluster.unknownCopies(), name);
        series.set(NODES, cluster.nodes(), name);
        for (String resource : cluster.capacity().names()) {
            series.set(CAPACITY, units(resource, cluster.capacity().get(resource)), name, resource);
            series.set(FREE, units(resource, cluster.free().get(resource)), name, resource);
        }
    }

    /** Kueue calls a workload inadmissible once it has been tried, and waits for something to change. */
    private static void pending(MetricsSnapshot.Load load, ObjDoubleConsumer<String> set) {
        int untried = load.pending().getOrDefault(HubWorkload.PENDING_EVALUATION, 0);
        set.accept("active", untried);
        set.accept(
                "inadmissible",
                load.pending().values().stream().mapToInt(Integer::intValue).sum() - untried);
    }

    private static double units(String resource, long amount) {
        return amount == QuotaSpec.Limits.UNLIMITED
                ? Double.POSITIVE_INFINITY
                : Quantities.units(resource, amount).doubleValue();
    }

    /** As in Kueue, for one that borrows with a weight of zero. */
    private static double share(long share) {
        return share == Long.MAX_VALUE ? Double.NaN : (double) share;
    }

    private static double flag(boolean holds) {
        return holds ? 1 : 0;
    }

    private static Metric quota(String name, String help) {
        return gauge("kueue_cluster_queue_" + name, help, "cohort", QUEUE, "flavor", RESOURCE);
    }
}
