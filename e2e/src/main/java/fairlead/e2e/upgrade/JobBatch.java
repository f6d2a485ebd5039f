package fairlead.e2e.upgrade;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.operators.SimulatedKind;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Jobs that share a namespace and a cluster. The batch knows how many pods each job should have had so far, and
 * compares that number with the audit log: a job that restarts, or starts too early, has had more.
 */
final class JobBatch {
    private final Build release;
    private final TargetCluster target;
    private final String namespace;
    private final Map<SampleJob, Integer> expectedPods = new EnumMap<>(SampleJob.class);

    JobBatch(Build release, TargetCluster target, String name) {
        this.release = release;
        this.target = target;
        this.namespace = name + "-" + target.cluster().name();
        target.openNamespace(namespace);
    }

    int jobs() {
        return expectedPods.size();
    }

    void submit(List<SampleJob> samples) {
        for (SampleJob sample : samples) {
            ObjectNode job = sample.manifest(release, namespace);
            target.hub().client().raw(SimulatedKind.of(job).path(namespace), "POST", job.toString());
            expectedPods.put(sample, sample.firstPods);
        }
    }

    /** Waits until the pods of the jobs that were just submitted run, and the hub knows of it. */
    void awaitStart() {
        expectedPods.forEach((sample, pods) -> await(
                sample,
                "run",
                status -> running(sample).size() == pods && status.isTrue("Admitted") && isKnownToRun(sample, status)));
        requireNoExtraPod();
    }

    /** Brings each job into the state that it is named for, such as suspended or ended. */
    void stage() {
        if (expectedPods.containsKey(SampleJob.INDEXED)) {
            running(SampleJob.INDEXED).forEach(pod -> target.kubelet().endPod(pod, 0));
            expectedPods.merge(SampleJob.INDEXED, SampleJob.INDEXED.laterPods(), Integer::sum);
            await(
                    SampleJob.INDEXED,
                    "show its progress",
                    status -> completedIndexes().equals("0,1"));
        }
        if (expectedPods.containsKey(SampleJob.ENDED)) {
            finish(SampleJob.ENDED);
        }
        if (expectedPods.containsKey(SampleJob.SUSPENDED)) {
            setSuspend(true);
            await(SampleJob.SUSPENDED, "stop", status -> !status.isTrue("QuotaReserved"));
        }
        if (expectedPods.containsKey(SampleJob.BLOCKER)) {
            submit(List.of(SampleJob.QUEUED));
            await(SampleJob.QUEUED, "wait for quota", status -> status.has("QuotaReserved"));
        }
    }

    /** Lets every job succeed. The batch must have been staged. */
    void finish() {
        requireNoExtraPod();
        if (expectedPods.containsKey(SampleJob.SUSPENDED)) {
            setSuspend(false);
            expectedPods.merge(SampleJob.SUSPENDED, SampleJob.SUSPENDED.laterPods(), Integer::sum);
        }
        expectedPods.computeIfPresent(SampleJob.QUEUED, (sample, pods) -> sample.laterPods());
        expectedPods.keySet().forEach(sample -> running(sample).forEach(this::end));
        expectedPods.keySet().forEach(this::finish);
        if (expectedPods.containsKey(SampleJob.INDEXED) && !completedIndexes().equals("0-3")) {
            throw failure(SampleJob.INDEXED, "shows the indexes \"%s\" as completed".formatted(completedIndexes()));
        }
        requireNoExtraPod();
    }

    void requireNoExtraPod() {
        expectedPods.forEach((sample, due) -> {
            Wait.until("the audit log to catch up", () -> podsCreated(sample) >= due, () -> describe(sample));
            if (podsCreated(sample) > due) {
                throw failure(sample, "has had %d pods instead of %d".formatted(podsCreated(sample), due));
            }
        });
    }

    /** Deletes the jobs on the hub. */
    void delete() {
        for (SampleJob sample : expectedPods.keySet()) {
            target.hub().client().raw(path(sample), "DELETE", "{\"propagationPolicy\": \"Background\"}");
        }
    }

    /** Waits until no Workload, copy or pod is left, which shows that no finalizer of either build is stuck. */
    void awaitGone() {
        for (SampleJob sample : expectedPods.keySet()) {
            Wait.until(
                    "%s/%s to be tidied up".formatted(namespace, sample.jobName()),
                    () -> workload(sample).isMissingNode()
                            && target.cluster().client().raw(path(sample)) == null
                            && pods(sample).isEmpty(),
                    () -> describe(sample));
        }
    }

    private void finish(SampleJob sample) {
        await(sample, "finish", status -> {
            running(sample).forEach(this::end);
            return status.isTrue("Finished");
        });
        if (!Conditions.of(workload(sample).path("status")).reason("Finished").equals("Succeeded")) {
            throw failure(sample, "has failed");
        }
    }

    /** Ray's head and workers cannot end. The end of one pod may end its job, which takes the other pods away. */
    private void end(Pod pod) {
        try {
            if (!pod.getSpec().getRestartPolicy().equals("Always")) {
                target.kubelet().endPod(pod, 0);
            }
        } catch (SandboxException | KubernetesClientException e) {
            Pod now = target.cluster().client().resource(pod).get();
            if (now != null && !now.isMarkedForDeletion()) {
                throw e;
            }
        }
    }

    /** A user can suspend a job only after the manager has resumed it on the hub. */
    private static boolean isKnownToRun(SampleJob sample, Conditions status) {
        return sample != SampleJob.SUSPENDED || status.isTrue("PodsReady");
    }

    private void setSuspend(boolean suspend) {
        target.hub()
                .kubectl(
                        "patch",
                        "jobs.batch/" + SampleJob.SUSPENDED.jobName(),
                        "--namespace=" + namespace,
                        "--type=merge",
                        "--patch={\"spec\":{\"suspend\":%b}}".formatted(suspend));
    }

    private void await(SampleJob sample, String what, Predicate<Conditions> state) {
        Wait.until(
                "%s/%s to %s".formatted(namespace, sample.jobName(), what),
                () -> state.test(Conditions.of(workload(sample).path("status"))),
                () -> describe(sample));
    }

    private long podsCreated(SampleJob sample) {
        return target.cluster().audit().writes().stream()
                .filter(write -> write.createdPod() && write.namespace().equals(namespace))
                .filter(write -> write.name().startsWith(sample.jobName() + "-"))
                .count();
    }

    private List<Pod> running(SampleJob sample) {
        return pods(sample).stream()
                .filter(pod -> "Running".equals(pod.getStatus().getPhase()) && !pod.isMarkedForDeletion())
                .toList();
    }

    private List<Pod> pods(SampleJob sample) {
        return target.cluster().client().pods().inNamespace(namespace).list().getItems().stream()
                .filter(pod -> pod.getMetadata().getName().startsWith(sample.jobName() + "-"))
                .toList();
    }

    private String completedIndexes() {
        return Json.text(onHub(path(SampleJob.INDEXED)).at("/status/completedIndexes"));
    }

    private JsonNode workload(SampleJob sample) {
        return onHub("/apis/kueue.x-k8s.io/v1beta2/namespaces/%s/workloads".formatted(namespace))
                .path("items")
                .valueStream()
                .filter(workload -> Json.text(workload.at("/metadata/ownerReferences/0/name"))
                        .equals(sample.jobName()))
                .findFirst()
                .orElse(Json.MAPPER.missingNode());
    }

    private JsonNode onHub(String path) {
        return Json.MAPPER.readTree(
                Objects.requireNonNullElse(target.hub().client().raw(path), "{}"));
    }

    private String path(SampleJob sample) {
        return SimulatedKind.of(sample.manifest(release, namespace)).path(namespace) + "/" + sample.jobName();
    }

    private String describe(SampleJob sample) {
        return "It has had %d pods, and its Workload's status is %s."
                .formatted(podsCreated(sample), workload(sample).path("status"));
    }

    private SandboxException failure(SampleJob sample, String what) {
        return new SandboxException("Job %s/%s %s. %s".formatted(namespace, sample.jobName(), what, describe(sample)));
    }
}
