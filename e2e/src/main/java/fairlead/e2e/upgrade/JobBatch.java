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
 * Jobs that share a namespace and a place. It knows how many pods each job should have had so far, and holds the audit
 * log against that: a job that restarts, or starts out of turn, has had too many.
 */
final class JobBatch {
    private final Build release;
    private final TargetCluster place;
    private final String namespace;
    private final Map<SampleJob, Integer> podsDue = new EnumMap<>(SampleJob.class);

    JobBatch(Build release, TargetCluster place, String name) {
        this.release = release;
        this.place = place;
        this.namespace = name + "-" + place.cluster().name();
        place.openNamespace(namespace);
    }

    int jobs() {
        return podsDue.size();
    }

    void submit(List<SampleJob> samples) {
        for (SampleJob sample : samples) {
            ObjectNode job = sample.manifest(release, namespace);
            place.hub().client().raw(SimulatedKind.of(job).path(namespace), "POST", job.toString());
            podsDue.put(sample, sample.firstPods);
        }
    }

    /** Waits until the pods of the jobs that were just submitted run, and the hub knows of it. */
    void awaitStart() {
        podsDue.forEach((sample, pods) -> await(
                sample,
                "run",
                status -> running(sample).size() == pods && status.isTrue("Admitted") && isKnownToRun(sample, status)));
        requireNoExtraPod();
    }

    /** Brings each job into the state that it is named for, such as suspended or ended. */
    void stage() {
        if (podsDue.containsKey(SampleJob.INDEXED)) {
            running(SampleJob.INDEXED).forEach(pod -> place.kubelet().endPod(pod, 0));
            podsDue.merge(SampleJob.INDEXED, SampleJob.INDEXED.laterPods(), Integer::sum);
            await(
                    SampleJob.INDEXED,
                    "show its progress",
                    status -> completedIndexes().equals("0,1"));
        }
        if (podsDue.containsKey(SampleJob.ENDED)) {
            finish(SampleJob.ENDED);
        }
        if (podsDue.containsKey(SampleJob.SUSPENDED)) {
            setSuspend(true);
            await(SampleJob.SUSPENDED, "stop", status -> !status.isTrue("QuotaReserved"));
        }
        if (podsDue.containsKey(SampleJob.BLOCKER)) {
            submit(List.of(SampleJob.QUEUED));
            await(SampleJob.QUEUED, "wait for quota", status -> status.has("QuotaReserved"));
        }
    }

    /** Lets every job succeed. The batch must have been staged. */
    void finish() {
        requireNoExtraPod();
        if (podsDue.containsKey(SampleJob.SUSPENDED)) {
            setSuspend(false);
            podsDue.merge(SampleJob.SUSPENDED, SampleJob.SUSPENDED.laterPods(), Integer::sum);
        }
        podsDue.computeIfPresent(SampleJob.QUEUED, (sample, pods) -> sample.laterPods());
        podsDue.keySet().forEach(sample -> running(sample).forEach(this::end));
        podsDue.keySet().forEach(this::finish);
        if (podsDue.containsKey(SampleJob.INDEXED) && !completedIndexes().equals("0-3")) {
            throw failure(SampleJob.INDEXED, "shows the indexes \"%s\" as completed".formatted(completedIndexes()));
        }
        requireNoExtraPod();
    }

    void requireNoExtraPod() {
        podsDue.forEach((sample, due) -> {
            Wait.until("the audit log to catch up", () -> podsCreated(sample) >= due, () -> describe(sample));
            if (podsCreated(sample) > due) {
                throw failure(sample, "has had %d pods instead of %d".formatted(podsCreated(sample), due));
            }
        });
    }

    /** Deletes the jobs on the hub. */
    void delete() {
        for (SampleJob sample : podsDue.keySet()) {
            place.hub().client().raw(path(sample), "DELETE", "{\"propagationPolicy\": \"Background\"}");
        }
    }

    /** Waits until no Workload, copy or pod is left, which shows that no finalizer of either build is stuck. */
    void awaitGone() {
        for (SampleJob sample : podsDue.keySet()) {
            Wait.until(
                    "%s/%s to be tidied up".formatted(namespace, sample.jobName()),
                    () -> workload(sample).isMissingNode()
                            && place.cluster().client().raw(path(sample)) == null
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
                place.kubelet().endPod(pod, 0);
            }
        } catch (SandboxException | KubernetesClientException e) {
            Pod now = place.cluster().client().resource(pod).get();
            if (now != null && !now.isMarkedForDeletion()) {
                throw e;
            }
        }
    }

    /** Only a job that the hub has resumed can be suspended by its owner. */
    private static boolean isKnownToRun(SampleJob sample, Conditions status) {
        return sample != SampleJob.SUSPENDED || status.isTrue("PodsReady");
    }

    private void setSuspend(boolean suspend) {
        place.hub()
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
        return place.cluster().audit().writes().stream()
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
        return place.cluster().client().pods().inNamespace(namespace).list().getItems().stream()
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
                Objects.requireNonNullElse(place.hub().client().raw(path), "{}"));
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
