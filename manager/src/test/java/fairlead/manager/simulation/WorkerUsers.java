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
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The other people on a worker. They run their own pods and Jobs, take nodes down, and delete or suspend Fairlead's copies. */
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
        faults.injectRepeatedly(15, Fault.COPY_DELETED, neighbours::deleteCopy);
        faults.injectRepeatedly(20, Fault.COPY_SUSPENDED, neighbours::suspendCopy);
        faults.injectRepeatedly(25, Fault.NODE_SHUT_DOWN, () -> Nodes.shutDownOne(time, worker));
        faults.injectRepeatedly(25, Fault.NODE_DRAINED, () -> Nodes.drainOne(time, worker));
        faults.injectRepeatedly(20, Fault.FOREIGN_POD, neighbours::runSomePod);
        faults.injectRepeatedly(20, Fault.FOREIGN_JOB, neighbours::runJob);
        worker.onCommit(Kube.JOB, commit -> {
            if (commit.isCreate() && commit.actor() == Actor.AGENT && faults.injects(Fault.FOREIGN_POD, 0.05)) {
                neighbours.takeTheRoomOf(commit.after());
            }
            if (Kube.hasEnded(commit.after())
                    && !Kube.hasEnded(commit.before())
                    && faults.injects(Fault.FINISHED_COPY_CLEANED, 0.6)) {
                neighbours.cleanUp(commit.after());
            }
        });
    }

    /** A cleaner of finished Jobs, which often deletes a copy before the agent has seen its end. */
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

    private boolean runSomePod() {
        return runPod(HubUsers.job("", 1, 1, time.between(1, Nodes.CPUS), time.between(1000, 90_000)));
    }

    /** Unless the copy's node is in use, this fills it for so long that the copy has to be withdrawn. */
    private void takeTheRoomOf(ObjectNode copy) {
        ObjectNode job = HubUsers.job("", 1, 1, Nodes.CPUS, 90_000);
        job.withObject("/spec/template/spec")
                .set("nodeSelector", copy.at("/spec/template/spec/nodeSelector").deepCopy());
        time.after(Duration.ZERO, () -> runPod(job));
    }

    private boolean runPod(ObjectNode job) {
        JsonNode template = job.at("/spec/template");
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, "foreign-" + ++pods));
        pod.withObjectProperty("metadata").set("labels", template.at("/metadata/labels"));
        return worker.create(Actor.PERSON, ResourceType.POD, pod.set("spec", template.path("spec")))
                instanceof Reply.Ok;
    }

    /** The Job takes the name of a hub job. It may also carry the labels of a live attempt, under another hub's origin. */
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
