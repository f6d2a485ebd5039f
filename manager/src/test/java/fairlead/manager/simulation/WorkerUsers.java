package fairlead.manager.simulation;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.checks.Submission;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Kube;
import fairlead.manager.simulation.kubernetes.Nodes;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The other people on a worker. They run their own things, and meddle with Fairlead's. */
final class WorkerUsers {
    private final Timeline time;
    private final ApiServer worker;
    private int pods;

    private WorkerUsers(Timeline time, ApiServer worker) {
        this.time = time;
        this.worker = worker;
    }

    static void start(Timeline time, Faults faults, ApiServer worker) {
        WorkerUsers neighbours = new WorkerUsers(time, worker);
        faults.about(15, Fault.COPY_DELETED, neighbours::deleteCopy);
        faults.about(20, Fault.COPY_SUSPENDED, neighbours::suspendCopy);
        faults.about(20, Fault.FOREIGN_POD, neighbours::runPod);
        faults.about(20, Fault.FOREIGN_JOB, neighbours::runJob);
        worker.onCommit(commit -> {
            if (Kube.hasEnded(commit.after())
                    && !Kube.hasEnded(commit.before())
                    && faults.strikes(Fault.FINISHED_COPY_CLEANED, 0.6)) {
                neighbours.cleanUp(commit.after());
            }
        });
    }

    /** A cleaner of finished Jobs, which often gets there before the agent has seen the end. */
    private void cleanUp(ObjectNode job) {
        String propagation = time.oneOf("Background", "Foreground");
        time.after(
                time.millis(0, time.chance(0.6) ? 20 : 10_000),
                () -> worker.delete(Actor.PERSON, Kube.JOB, job, propagation));
    }

    private boolean deleteCopy() {
        String propagation = time.oneOf("Background", "Foreground", "Orphan");
        return time.pick(copies())
                .map(copy -> worker.delete(Actor.PERSON, Kube.JOB, copy, propagation))
                .isPresent();
    }

    private boolean suspendCopy() {
        return time.pick(copies().filter(copy -> !Kube.hasEnded(copy)))
                .map(copy -> worker.patch(Actor.PERSON, Kube.JOB, copy, Kube.json("{'spec': {'suspend': true}}")))
                .isPresent();
    }

    /** Some take a whole node for long enough that a copy which was counting on it has to be withdrawn. */
    private boolean runPod() {
        JsonNode template = HubUsers.job("", 1, 1, time.between(1, Nodes.CPUS), time.between(1000, 90_000))
                .at("/spec/template");
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, "foreign-" + ++pods));
        pod.withObjectProperty("metadata").set("labels", template.at("/metadata/labels"));
        return worker.create(Actor.PERSON, ResourceType.POD, pod.set("spec", template.path("spec")))
                instanceof Reply.Ok;
    }

    /** It takes the name of a hub job. It may also bear the labels of a live attempt, under another hub's origin. */
    private boolean runJob() {
        ObjectNode job = HubUsers.job("job" + time.between(1, HubUsers.JOBS), 1, 1, 1, time.between(1000, 20_000));
        time.pick(copies()).ifPresent(copy -> {
            for (String labels : List.of("/metadata/labels", "/spec/template/metadata/labels")) {
                job.withObject(labels)
                        .put(Names.ORIGIN_LABEL, "another-hub")
                        .put(Names.WORKLOAD_UID_LABEL, Kube.label(copy, Names.WORKLOAD_UID_LABEL))
                        .put(Names.ATTEMPT_LABEL, Kube.label(copy, Names.ATTEMPT_LABEL));
            }
        });
        if (!(worker.create(Actor.PERSON, Kube.JOB, job) instanceof Reply.Ok created)) {
            return false;
        }
        time.after(
                time.millis(5000, 40_000), () -> worker.delete(Actor.PERSON, Kube.JOB, created.body(), "Background"));
        return true;
    }

    private Stream<ObjectNode> copies() {
        return worker.all(Kube.JOB).filter(job -> !Submission.of(job).isEmpty());
    }
}
