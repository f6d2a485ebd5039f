package fairlead.manager.simulation;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.Resizer;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.checks.SentObjects;
import fairlead.manager.simulation.checks.Submission;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Kube;
import fairlead.manager.simulation.kubernetes.Nodes;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The people who submit jobs to the hub, and who suspend, edit and delete jobs and drain clusters. */
public final class HubUsers {

    static final int JOBS = 7;

    /** The manager packs this job's arguments, and the agent forgets them. */
    private static final String LARGE_JOB = "job3";

    private final Timeline time;
    private final Faults faults;
    private final ApiServer hub;
    private int submissions;
    private int pendingActions;

    HubUsers(Timeline time, Faults faults, ApiServer hub) {
        this.time = time;
        this.faults = faults;
        this.hub = hub;
    }

    static ObjectNode job(String name, int parallelism, int completions, int cpus, int millis) {
        ObjectNode job = Kube.JOB.newObject(new ObjectKey(Kube.NAMESPACE, name));
        return job.set("spec", Kube.json("""
                {'parallelism': %d, 'completions': %d, 'backoffLimit': 0,
                 'template': {
                   'metadata': {'labels': {'%s': '%d'}},
                   'spec': {'restartPolicy': 'Never',
                            'containers': [{'name': 'main', 'resources': {'requests': {'cpu': '%d'}}}]}}}
                """.formatted(parallelism, completions, Nodes.MILLIS, millis, cpus)));
    }

    /** Whether every job is submitted, and every suspension and drain has been undone. */
    boolean areDone() {
        return pendingActions == 0;
    }

    void submit(ObjectNode job, String queue, Duration delay) {
        job.withObject("/metadata/labels").put(Names.QUEUE_LABEL, queue);
        job.withObject("/spec/template/metadata/labels").put(Submission.LABEL, Kube.name(job) + "." + ++submissions);
        retryUntilDone(delay, () -> hub.create(Actor.PERSON, Kube.JOB, job) instanceof Reply.Ok);
    }

    /** A finished copy is kept for as long as its job, so this lets the workers become empty. */
    void deleteAllJobs() {
        hub.all(Kube.JOB).forEach(job -> hub.delete(Actor.PERSON, Kube.JOB, job, "Background"));
    }

    void start() {
        for (int number = 1; number <= JOBS; number++) {
            submitRandomJob("job" + number, time.millis(0, 45_000));
        }
        if (faults.injects(Fault.QUEUES_PREEMPT, 1)) {
            hub.all(HubTypes.CLUSTER_QUEUE)
                    .forEach(
                            queue -> hub.patch(
                                    Actor.PERSON,
                                    HubTypes.CLUSTER_QUEUE,
                                    queue,
                                    Kube.json(
                                            "{'spec': {'preemption': {'withinClusterQueue': 'LowerPriority', 'reclaimWithinCohort': 'Any'}}}")));
        }
        faults.injectRepeatedly(40, Fault.CLUSTER_DRAINED, this::drain);
        faults.injectRepeatedly(50, Fault.CLUSTER_GIVEN_UP, this::giveUp);
        faults.injectRepeatedly(12, Fault.JOB_SUSPENDED, () -> toggle(Kube.JOB, "suspend", true));
        faults.injectRepeatedly(12, Fault.WORKLOAD_DEACTIVATED, () -> toggle(HubTypes.WORKLOAD, "active", false));
        faults.injectRepeatedly(5, Fault.JOB_EDITED, this::edit);
        faults.injectRepeatedly(3, Fault.JOB_RESIZED, this::resize);
        faults.injectRepeatedly(10, Fault.OBJECT_EDITED, () -> SentObjects.edit(hub, time));
        faults.injectRepeatedly(20, Fault.WORKLOAD_DELETED, () -> delete(HubTypes.WORKLOAD, "Background"));
        faults.injectRepeatedly(40, Fault.JOB_DELETED, () -> delete(Kube.JOB, "Background"));
        faults.injectRepeatedly(40, Fault.JOB_DELETED_IN_FOREGROUND, () -> delete(Kube.JOB, "Foreground"));
        faults.injectRepeatedly(40, Fault.JOB_ORPHANS_ITS_WORKLOAD, () -> delete(Kube.JOB, "Orphan"));
    }

    private void submitRandomJob(String name, Duration delay) {
        int millis = time.between(100, time.chance(0.5) ? 2000 : 15_000);
        ObjectNode job = time.chance(0.3)
                ? elasticJob(name, millis)
                : job(name, time.between(1, 2), time.between(1, 4), time.between(1, 2), millis);
        ObjectNode spec = job.withObjectProperty("spec").put("backoffLimit", time.between(0, 2));
        if (time.chance(0.5)) {
            spec.put("completionMode", "Indexed");
            if (time.chance(0.4)) {
                spec.put("backoffLimitPerIndex", 0).put("backoffLimit", Integer.MAX_VALUE);
            }
        }
        if (faults.injects(Fault.JOB_KEEPS_NO_COPY, 0.4)) {
            job.withObject("/metadata/annotations").put(Names.KEEP_FINISHED_ANNOTATION, "0s");
        }
        if (faults.injects(Fault.JOB_WITH_TTL_ZERO, 0.4)) {
            job.withObjectProperty("spec").put("ttlSecondsAfterFinished", 0);
        }
        if (faults.injects(Fault.JOB_WITH_ITS_OWN_LOSS_POLICY, 0.5)) {
            job.withObject("/metadata/annotations").put(Names.ON_WORKER_LOST_ANNOTATION, time.oneOf("Wait", "Requeue"));
        }
        if (faults.injects(Fault.JOB_BRINGS_OBJECTS, 0.4)) {
            SentObjects.referTo(job, time.oneOf("first", "second", SentObjects.ON_BOTH));
        }
        if (name.equals(LARGE_JOB)) {
            job.withArray("/spec/template/spec/containers/0/args").add("x".repeat(Bulk.MIN_BYTES));
        }
        if (time.chance(0.35)) {
            job.withObject("/metadata/labels").put(Names.PRIORITY_CLASS_LABEL, Hub.URGENT);
        }
        submit(job, time.oneOf("shared", "shared", "strict"), delay);
    }

    /** It has more work than pods, so that it has a use for more. */
    private ObjectNode elasticJob(String name, int millis) {
        ObjectNode job = job(name, time.between(1, 2), time.between(3, 8), 1, millis);
        job.withObject("/metadata/annotations").put(Resizer.ANNOTATION, "true");
        return job;
    }

    /** Resizes an elastic job twice, at times before the first size has reached its worker. The first size may be zero. */
    private boolean resize() {
        Optional<ObjectNode> target = time.pick(live(Kube.JOB).filter(Resizer::isAnnotated));
        if (target.isEmpty() || !setParallelism(target.get(), time.between(0, 4))) {
            return false;
        }
        int last = time.between(1, 4);
        retryUntilDone(
                time.millis(1, time.chance(0.4) ? 200 : 10_000),
                () -> hub.find(Kube.JOB, Kube.uid(target.get()))
                        .map(job -> setParallelism(job, last))
                        .orElse(true));
        return true;
    }

    private boolean setParallelism(ObjectNode job, int pods) {
        return hub.patch(Actor.PERSON, Kube.JOB, job, Kube.json("{'spec': {'parallelism': %d}}".formatted(pods)))
                instanceof Reply.Ok;
    }

    /** The drain is lifted only once the cluster has the condition Drained, so a drain that never ends fails the run. */
    private boolean drain() {
        Optional<ObjectNode> target = time.pick(hub.all(HubTypes.WORKER_CLUSTER)
                .filter(cluster -> !cluster.path("spec").has("drainDeadline")));
        target.ifPresent(cluster -> {
            setDeadline(cluster, Conditions.timestamp(time.now().plus(time.millis(0, 8000))));
            retryUntilDone(
                    time.millis(1000, 10_000),
                    () -> hub.find(HubTypes.WORKER_CLUSTER, Kube.uid(cluster))
                            .filter(Kube::isDrained)
                            .map(drained -> setDeadline(drained, null) instanceof Reply.Ok)
                            .orElse(false));
        });
        return target.isPresent();
    }

    /** Gives up an unreachable cluster, or now and then a healthy cluster by mistake, and undoes that later. */
    private boolean giveUp() {
        Optional<ObjectNode> target = time.pick(hub.all(HubTypes.WORKER_CLUSTER)
                .filter(cluster -> !cluster.path("spec").has("givenUp"))
                .filter(cluster -> !Kube.is(cluster, "Ready") || time.chance(0.2)));
        target.ifPresent(cluster -> {
            set(HubTypes.WORKER_CLUSTER, cluster, "givenUp", true);
            retryUntilDone(
                    time.millis(1000, 15_000),
                    () -> hub.patch(
                                    Actor.PERSON,
                                    HubTypes.WORKER_CLUSTER,
                                    hub.find(HubTypes.WORKER_CLUSTER, Kube.uid(cluster))
                                            .orElseThrow(),
                                    Kube.json("{'spec': {'givenUp': null}}"))
                            instanceof Reply.Ok);
        });
        return target.isPresent();
    }

    private Reply setDeadline(ObjectNode cluster, String deadline) {
        ObjectNode patch = Json.object();
        patch.putObject("spec").put("drainDeadline", deadline);
        return hub.patch(Actor.PERSON, HubTypes.WORKER_CLUSTER, cluster, patch);
    }

    /** Sets a boolean in the spec and then resets it, either at once or after the job has had time to stop. */
    private boolean toggle(ResourceType type, String field, boolean value) {
        Optional<ObjectNode> target = time.pick(live(type).filter(object -> !Kube.isSuspended(object)));
        if (target.isEmpty() || !(set(type, target.get(), field, value) instanceof Reply.Ok)) {
            return false;
        }
        retryUntilDone(
                time.millis(1, time.chance(0.4) ? 200 : 20_000),
                () -> hub.find(type, Kube.uid(target.get()))
                        .map(object -> set(type, object, field, !value) instanceof Reply.Ok)
                        .orElse(true));
        return true;
    }

    private Reply set(ResourceType type, ObjectNode object, String field, boolean value) {
        return hub.patch(Actor.PERSON, type, object, Kube.json("{'spec': {'%s': %b}}".formatted(field, value)));
    }

    /** Tries to edit any job, and leaves it to the webhook to refuse. */
    private boolean edit() {
        ObjectNode patch = Json.object();
        if (time.chance(0.7)) {
            patch.putObject("spec").put("parallelism", time.between(1, 2));
        } else {
            patch.withObject("/metadata/labels").put(Names.QUEUE_LABEL, time.oneOf("shared", "strict"));
        }
        return time.pick(live(Kube.JOB))
                .filter(job -> hub.patch(Actor.PERSON, Kube.JOB, job, patch) instanceof Reply.Ok edited
                        && !edited.body().equals(job))
                .isPresent();
    }

    private boolean delete(ResourceType type, String propagation) {
        Optional<ObjectNode> target = time.pick(time.chance(0.7) ? live(type) : hub.all(type));
        target.ifPresent(object -> {
            boolean first = !Kube.isDeleting(object);
            hub.delete(Actor.PERSON, type, object, propagation);
            if (first && type.equals(Kube.JOB) && faults.injects(Fault.JOB_CREATED_AGAIN, 0.7)) {
                submitRandomJob(Kube.name(object), time.millis(0, 500));
            }
        });
        return target.isPresent();
    }

    private Stream<ObjectNode> live(ResourceType type) {
        return hub.all(type).filter(object -> !Kube.hasEnded(object) && !Kube.is(object, "Finished"));
    }

    /** An action can fail for a while, because the webhook is down or the job's name is still taken. */
    private void retryUntilDone(Duration delay, BooleanSupplier action) {
        pendingActions++;
        time.after(delay, () -> {
            pendingActions--;
            if (!action.getAsBoolean()) {
                retryUntilDone(Duration.ofSeconds(1), action);
            }
        });
    }
}
