package fairlead.manager.metrics;

import static fairlead.manager.metrics.Metric.counter;
import static fairlead.manager.metrics.Metric.doubling;
import static fairlead.manager.metrics.Metric.histogram;
import static fairlead.manager.metrics.Metric.waits;

import fairlead.manager.lifecycle.history.Milestone;
import fairlead.manager.lifecycle.history.WorkloadLabels;
import java.time.Duration;
import java.util.List;

/** The counters and histograms: what has happened under this leader. */
record Counters(SeriesRegistry series) {
    /** Stands for the hub where a cluster is named. No WorkerCluster can have this name. */
    static final String HUB = "(hub)";

    private static final String QUEUE = "cluster_queue";
    private static final String PRIORITY = "priority_class";
    private static final String CAUSE = "underlying_cause";
    /** The default of Prometheus's Go client, which Kueue leaves as it is here. */
    private static final List<Double> BRIEF = List.of(.005, .01, .025, .05, .1, .25, .5, 1., 2.5, 5., 10.);

    private record Twins(Metric byClusterQueue, Metric byLocalQueue) {
        static Twins of(Metric metric) {
            return new Twins(metric, metric.byLocalQueue());
        }
    }

    private static final Metric ROUNDS = counter("kueue_admission_attempts_total", "Scheduling rounds", "result");
    private static final Metric ROUND_TIME = histogram(
            "kueue_admission_attempt_duration_seconds",
            BRIEF,
            "Time of a scheduling round, with the steps that follow from it",
            "result");
    private static final Metric CREATION = histogram(
            "kueue_workload_creation_latency_seconds",
            doubling(0.01, 11),
            "From a job's creation to its Workload's",
            "job_kind");
    private static final Twins RESERVED =
            Twins.of(counter("kueue_quota_reserved_workloads_total", "Reservations of quota", QUEUE, PRIORITY));
    private static final Twins RESERVED_WAIT =
            waiting("kueue_quota_reserved_wait_time_seconds", 14, "From queueing to quota");
    private static final Twins ADMITTED =
            Twins.of(counter("kueue_admitted_workloads_total", "Admissions", QUEUE, PRIORITY));
    private static final Twins ADMITTED_WAIT =
            waiting("kueue_admission_wait_time_seconds", 16, "From queueing to admission");
    private static final Twins CHECKS_WAIT =
            waiting("kueue_admission_checks_wait_time_seconds", 14, "From quota to admission");
    private static final Twins READY_WAIT = waiting("kueue_ready_wait_time_seconds", 14, "From queueing to ready pods");
    private static final Twins START_WAIT =
            waiting("kueue_admitted_until_ready_wait_time_seconds", 14, "From admission to ready pods");
    private static final Twins FINISHED =
            Twins.of(counter("kueue_finished_workloads_total", "Workloads that have finished", QUEUE, PRIORITY));
    private static final Twins EVICTED =
            Twins.of(counter("kueue_evicted_workloads_total", "Evictions", QUEUE, "reason", CAUSE, PRIORITY));
    private static final Metric EVICTED_ONCE = counter(
            "kueue_evicted_workloads_once_total",
            "A workload's first eviction for each reason",
            QUEUE,
            "reason",
            CAUSE,
            PRIORITY);
    private static final Metric READY_TO_EVICTED = histogram(
            "kueue_pods_ready_to_evicted_time_seconds",
            waits(14),
            "From ready pods to eviction",
            QUEUE,
            "reason",
            CAUSE);
    private static final Metric STOP_TIME = histogram(
            "kueue_workload_eviction_latency_seconds",
            waits(14),
            "From eviction to the return of quota",
            QUEUE,
            "reason");
    private static final Metric PREEMPTED =
            counter("kueue_preempted_workloads_total", "Victims of preemption", "preempting_cluster_queue", "reason");
    private static final Metric ASSIGNED =
            counter("multikueue_workloads_admitted_total", "Admissions to a worker", QUEUE, "cluster");
    private static final Metric DISPATCHED =
            counter("multikueue_workloads_dispatched_total", "Copies created on a worker", QUEUE, "cluster");
    private static final Metric DISPATCH_TIME = histogram(
            "fairlead_dispatch_latency_seconds",
            doubling(0.01, 14),
            "From admission to the worker's report of the copy",
            QUEUE,
            "cluster");
    private static final Metric ENDINGS = counter(
            "fairlead_attempts_ended_total",
            "Attempts that succeeded, failed or were evicted",
            QUEUE,
            "cluster",
            "result");

    void scheduled(boolean admitted, Duration took) {
        String result = admitted ? "success" : "inadmissible";
        series.count(ROUNDS, result);
        series.observe(ROUND_TIME, took, result);
    }

    void passed(Milestone milestone) {
        WorkloadLabels job = milestone.labels();
        if (milestone instanceof Milestone.Created created) {
            series.observe(CREATION, created.afterItsJob(), job.kind());
        } else if (job.clusterQueue().isEmpty()) {
            return;
        } else if (milestone instanceof Milestone.QuotaReserved reserved) {
            count(RESERVED, job);
            observe(RESERVED_WAIT, reserved.waited(), job);
        } else if (milestone instanceof Milestone.Admitted admitted) {
            admitted(admitted, job);
        } else if (milestone instanceof Milestone.Dispatched dispatched) {
            series.count(DISPATCHED, job.clusterQueue(), job.cluster());
            series.observe(DISPATCH_TIME, dispatched.afterAdmission(), job.clusterQueue(), job.cluster());
        } else if (milestone instanceof Milestone.Ready ready) {
            observe(READY_WAIT, ready.waited(), job);
            observe(START_WAIT, ready.afterAdmission(), job);
        } else if (milestone instanceof Milestone.Preempted preempted) {
            series.count(PREEMPTED, preempted.forQueue(), preempted.reason());
        } else if (milestone instanceof Milestone.Evicted evicted) {
            evicted(evicted, job);
        } else if (milestone instanceof Milestone.Requeued requeued) {
            series.observe(STOP_TIME, requeued.afterEviction(), job.clusterQueue(), requeued.reason());
            ended(job, "evicted");
        } else if (milestone instanceof Milestone.Finished finished) {
            count(FINISHED, job);
            ended(job, finished.succeeded() ? "succeeded" : "failed");
        }
    }

    private void admitted(Milestone.Admitted admitted, WorkloadLabels job) {
        count(ADMITTED, job);
        observe(ADMITTED_WAIT, admitted.waited(), job);
        admitted.onChecks().ifPresent(time -> observe(CHECKS_WAIT, time, job));
        if (!job.cluster().isEmpty()) {
            series.count(ASSIGNED, job.clusterQueue(), job.cluster());
        }
    }

    private void evicted(Milestone.Evicted evicted, WorkloadLabels job) {
        String reason = evicted.reason();
        String cause = evicted.cause();
        series.count(EVICTED.byClusterQueue(), job.clusterQueue(), reason, cause, job.priorityClass());
        series.count(
                EVICTED.byLocalQueue(),
                job.localQueue().name(),
                job.localQueue().namespace(),
                reason,
                cause,
                job.priorityClass());
        if (evicted.isFirst()) {
            series.count(EVICTED_ONCE, job.clusterQueue(), reason, cause, job.priorityClass());
        }
        evicted.afterReady()
                .ifPresent(time -> series.observe(READY_TO_EVICTED, time, job.clusterQueue(), reason, cause));
    }

    private void ended(WorkloadLabels job, String result) {
        if (job.isPlaced()) {
            series.count(ENDINGS, job.clusterQueue(), job.cluster().isEmpty() ? HUB : job.cluster(), result);
        }
    }

    private void count(Twins twins, WorkloadLabels job) {
        series.count(twins.byClusterQueue(), job.clusterQueue(), job.priorityClass());
        series.count(
                twins.byLocalQueue(), job.localQueue().name(), job.localQueue().namespace(), job.priorityClass());
    }

    private void observe(Twins twins, Duration time, WorkloadLabels job) {
        series.observe(twins.byClusterQueue(), time, job.clusterQueue(), job.priorityClass());
        series.observe(
                twins.byLocalQueue(),
                time,
                job.localQueue().name(),
                job.localQueue().namespace(),
                job.priorityClass());
    }

    private static Twins waiting(String name, int buckets, String help) {
        return Twins.of(histogram(name, waits(buckets), help, QUEUE, PRIORITY));
    }
}
