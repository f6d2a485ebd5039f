package fairlead.e2e.scenarios.migration;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.elastic.Resizer;
import fairlead.e2e.fixtures.TestJob;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;

/** The part of {@link LiveMultiKueueIT} about the jobs whose Workloads Kueue builds in its own way. */
record GroupsAndSets(MultiKueueFleet fleet) {

    private static final String POD_SPEC =
            "{containers: [{name: main, image: busybox, resources: {limits: {cpu: 10m}}}]}";

    private static final String MEMBER = """
            apiVersion: v1
            kind: Pod
            metadata:
              name: %1$s-%2$d
              namespace: ml
              labels: {kueue.x-k8s.io/queue-name: %3$s, kueue.x-k8s.io/pod-group-name: %1$s}
              annotations: {sandbox.fairlead.dev/run-for: forever, kueue.x-k8s.io/pod-group-total-count: '2'}
            spec:
              restartPolicy: Never
              containers: [{name: main, image: busybox, resources: {limits: {cpu: 10m}}}]
            ---
            """;

    private static final String STATEFUL_SET = """
            apiVersion: apps/v1
            kind: StatefulSet
            metadata: {name: %1$s, namespace: ml, labels: {kueue.x-k8s.io/queue-name: %2$s}}
            spec:
              selector: {matchLabels: {app: %1$s}}
              template:
                metadata: {labels: {app: %1$s}, annotations: {sandbox.fairlead.dev/run-for: forever}}
                spec: %3$s
            """;

    private static final String LEADER_WORKER_SET = """
            apiVersion: leaderworkerset.x-k8s.io/v1
            kind: LeaderWorkerSet
            metadata: {name: model, namespace: ml, labels: {kueue.x-k8s.io/queue-name: later}}
            spec:
              replicas: 2
              startupPolicy: LeaderCreated
              rolloutStrategy: {type: RollingUpdate}
              leaderWorkerTemplate:
                size: 2
                workerTemplate:
                  metadata: {annotations: {sandbox.fairlead.dev/run-for: forever}}
                  spec: %s
            """.formatted(POD_SPEC);

    /** Two groups on workers, two on the hub and an elastic Job that has grown run. One job of each kind waits in a queue that has no quota. */
    void submit() {
        setQuota("later", 0);
        fleet.hub.apply(group("team", "batch") + group("pair", "batch") + group("crew", "later") + LEADER_WORKER_SET);
        fleet.hub.apply(group("band", "local") + group("duo", "local"));
        submitSet("store", "later");
        fleet.submit("hub", elastic("rubber").labelled(Names.QUEUE_LABEL, "later"));
        // In the queue batch, its growth would wait behind the jobs that wait there.
        setQuota("growing", 1);
        MultiKueueFleet.WORKERS.forEach(
                worker -> fleet.cluster(worker).apply(MultiKueueFleet.QUEUE.formatted("growing", 1, "")));
        fleet.submit("hub", elastic("grown").labelled(Names.QUEUE_LABEL, "growing"));
        fleet.awaitRunning("grown", 1);
        resize("grown", 2);
        List.of("team", "pair", "band", "duo").forEach(group -> fleet.awaitRunning(group, 2));
        eventually(() -> assertThat(List.of("crew", "store", "model", "rubber"))
                .noneMatch(job -> fleet.workload("hub", job).isMissingNode()));
    }

    void submitSet(String name, String queue) {
        fleet.hub.apply(STATEFUL_SET.formatted(name, queue, POD_SPEC));
    }

    void adoptedOnesGoOn() {
        resize("grown", 3);
        fleet.hub.kubectl("delete", "job", "grown", "--namespace=ml");

        replaceAMemberAndEvict("team", "batch");
        replaceAMemberAndEvict("band", "local");
    }

    private void replaceAMemberAndEvict(String group, String queue) {
        Pod failing = fleet.running(group).get(0);
        fleet.end(failing, 1);
        fleet.hub.kubectl(
                "wait",
                "pod",
                failing.getMetadata().getName(),
                "--namespace=ml",
                "--for=jsonpath={.status.phase}=Failed");
        fleet.hub.apply(MEMBER.formatted(group, 2, queue));
        fleet.awaitRunning(group, 2);

        fleet.evict(group);
        fleet.hub.kubectl(
                "delete", "pods", "--selector=" + Names.GROUP_NAME + "=" + group, "--namespace=ml", "--timeout=30s");
    }

    void waitingOnesRun() {
        setQuota("later", 1);
        Map.of("crew", 2, "store", 1, "model", 4, "rubber", 1)
                .forEach((job, pods) -> assertThat(fleet.awaitRunning(job, pods))
                        .allMatch(pod -> MultiKueueFleet.WORKERS.contains(MultiKueueFleet.clusterOf(pod))));
        fleet.complete("crew", 2);
        fleet.hub.kubectl("delete", "statefulset/store", "leaderworkerset/model", "job/rubber", "--namespace=ml");
        eventually(() -> assertThat(List.of("store", "model", "rubber"))
                .allMatch(job -> fleet.workload("hub", job).isMissingNode()));
    }

    private void resize(String job, int pods) {
        fleet.hub.kubectl(
                "patch", "job", job, "--namespace=ml", "--patch={\"spec\":{\"parallelism\":%d}}".formatted(pods));
        fleet.awaitRunning(job, pods);
    }

    private void setQuota(String queue, int cpus) {
        fleet.hub.apply(MultiKueueFleet.QUEUE.formatted(
                queue, cpus, "admissionChecksStrategy: {admissionChecks: [{name: dispatch}]}"));
    }

    private static TestJob elastic(String name) {
        return job(name)
                .needing("cpu", "10m")
                .annotated(Resizer.ANNOTATION, "true")
                .with(job -> job.getSpec().setCompletions(10));
    }

    private static String group(String name, String queue) {
        return MEMBER.formatted(name, 0, queue) + MEMBER.formatted(name, 1, queue);
    }
}
