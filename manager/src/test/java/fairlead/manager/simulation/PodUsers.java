package fairlead.manager.simulation;

import fairlead.api.Names;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.checks.PodPromises;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Kube;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The workflow engines that submit plain pods and pod groups, and that replace the members which fail or are deleted. */
final class PodUsers {
    private static final int SUBMISSIONS = 3;

    /** A plain pod has no total. */
    private record Submitted(String name, String queue, int total, int cpus, Map<String, String> annotations) {}

    private final Timeline time;
    private final Faults faults;
    private final ApiServer hub;
    private final List<Submitted> open = new ArrayList<>();
    private int toSubmit;
    private int pods;

    PodUsers(Timeline time, Faults faults, ApiServer hub) {
        this.time = time;
        this.faults = faults;
        this.hub = hub;
    }

    void start(List<ApiServer> workers) {
        for (toSubmit = 0; toSubmit < SUBMISSIONS; toSubmit++) {
            Submitted submitted = random("flow" + toSubmit);
            time.after(time.millis(0, 45_000), () -> {
                toSubmit--;
                open.add(submitted);
                look(submitted);
            });
        }
        // A pod that is created after its group has succeeded would begin another group of that name.
        hub.onCommit(HubTypes.WORKLOAD, commit -> {
            if (Conditions.of(commit.after().path("status")).reason("Finished").equals("Succeeded")) {
                open.removeIf(group -> group.name().equals(Kube.name(commit.after())));
            }
        });
        faults.injectRepeatedly(25, Fault.JOB_DELETED, this::deletePod);
        faults.injectRepeatedly(10, Fault.JOB_EDITED, this::annotate);
        for (ApiServer worker : workers) {
            faults.injectRepeatedly(
                    30,
                    Fault.COPY_DELETED,
                    () -> time.pick(worker.all(ResourceType.POD).filter(PodPromises::covers))
                            .map(copy -> worker.delete(Actor.PERSON, ResourceType.POD, copy, "Background"))
                            .isPresent());
        }
    }

    boolean areDone() {
        return toSubmit == 0 && open.isEmpty();
    }

    void deleteAll() {
        hub.all(ResourceType.POD).forEach(pod -> hub.delete(Actor.PERSON, ResourceType.POD, pod, "Background"));
    }

    private Submitted random(String name) {
        int total = time.between(0, 3);
        Map<String, String> annotations = new TreeMap<>();
        if (total > 0) {
            annotations.put(PodNames.GROUP_TOTAL_ANNOTATION, Integer.toString(total));
            annotations.put(PodNames.FAST_ADMISSION_ANNOTATION, Boolean.toString(time.chance(0.3)));
            annotations.put(PodNames.RETRIABLE_ANNOTATION, Boolean.toString(time.chance(0.75)));
        }
        return new Submitted(
                name, time.oneOf("shared", "strict"), total, total > 1 ? 1 : time.between(1, 2), annotations);
    }

    /** Creates one missing pod, and looks again later, until no more can be missing. */
    private void look(Submitted submitted) {
        if (!open.contains(submitted)) {
            return;
        }
        List<ObjectNode> own = hub.all(ResourceType.POD)
                .filter(pod -> Kube.label(pod, PodPromises.JOB_LABEL).equals(submitted.name()))
                .toList();
        long succeeded =
                own.stream().filter(pod -> Kube.phase(pod).equals("Succeeded")).count();
        long active = own.stream()
                .filter(pod -> Kube.isUnfinished(pod) && !Kube.isDeleting(pod))
                .count();
        int wanted = Math.max(1, submitted.total());
        boolean retries = "true".equals(submitted.annotations().get(PodNames.RETRIABLE_ANNOTATION));
        boolean hasEnded = !own.isEmpty() && own.stream().noneMatch(Kube::isUnfinished);
        if (retries ? succeeded >= wanted : own.size() >= wanted || hasEnded) {
            open.remove(submitted);
            return;
        }
        if (!retries || succeeded + active < wanted) {
            hub.create(Actor.PERSON, ResourceType.POD, pod(submitted, own));
        }
        time.after(time.millis(50, 3000), () -> look(submitted));
    }

    /** The pod takes the first name that is free, which may be that of a member that was just deleted. */
    private ObjectNode pod(Submitted submitted, List<ObjectNode> siblings) {
        String name = Stream.iterate(0, index -> index + 1)
                .map(index -> submitted.name() + "-" + index)
                .filter(free -> siblings.stream().map(Kube::name).noneMatch(free::equals))
                .findFirst()
                .orElseThrow();
        JsonNode template = HubUsers.job(
                        name, 1, 1, submitted.cpus(), time.between(100, time.chance(0.5) ? 2000 : 15_000))
                .at("/spec/template");
        ObjectNode pod =
                ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, name)).set("spec", template.path("spec"));
        ObjectNode labels = pod.withObject("/metadata/labels")
                .put(Names.QUEUE_LABEL, submitted.queue())
                .put(PodPromises.JOB_LABEL, submitted.name())
                .put(PodPromises.POD_LABEL, name + "." + ++pods)
                .setAll((ObjectNode) template.at("/metadata/labels"));
        if (submitted.total() > 0) {
            labels.put(Names.GROUP_NAME, submitted.name());
        }
        submitted.annotations().forEach(pod.withObject("/metadata/annotations")::put);
        return pod;
    }

    /** A group that is not retried would wait for ever for a member that is deleted before the group is complete. */
    private boolean deletePod() {
        return time.pick(hub.all(ResourceType.POD)
                        .filter(pod -> Kube.label(pod, Names.GROUP_NAME).isEmpty()
                                || (Meta.annotation(pod, PodNames.RETRIABLE_ANNOTATION)
                                                .equals("true")
                                        && open.stream()
                                                .anyMatch(
                                                        job -> job.name().equals(Kube.label(pod, Names.GROUP_NAME))))))
                .map(pod -> hub.delete(Actor.PERSON, ResourceType.POD, pod, "Background"))
                .isPresent();
    }

    private boolean annotate() {
        ObjectNode patch =
                Kube.json("{'metadata': {'annotations': {'sim/step': '%d'}}}".formatted(time.between(1, 1000)));
        return time.pick(hub.all(ResourceType.POD).filter(Kube::isUnfinished))
                .map(pod -> hub.patch(Actor.PERSON, ResourceType.POD, pod, patch))
                .isPresent();
    }
}
