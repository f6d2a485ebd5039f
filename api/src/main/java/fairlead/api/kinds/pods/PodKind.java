package fairlead.api.kinds.pods;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A pod that is queued by itself. It is its own template, and its copy is a pod too. */
public final class PodKind extends GatedKind {
    public static final PodKind POD = new PodKind();

    private static final int SIGTERM_EXIT_CODE = 128 + 15;
    public static final String POD_SET = "main";

    private static final String DEADLINE = "/spec/activeDeadlineSeconds";

    private PodKind() {
        super(describe());
    }

    static KindDescription describe() {
        ObjectNode fields = Json.object()
                .put("apiVersion", "v1")
                .put("kind", "Pod")
                .put("plural", "pods")
                .put("activeDeadline", DEADLINE)
                .put("message", "/status/message");
        PodSpecs.HUB_ONLY.forEach(fields.putArray("hubOnly")::add);
        Map.of("succeeded", "Succeeded", "failed", "Failed")
                .forEach((test, phase) -> fields.putArray(test)
                        .addObject()
                        .put("path", "/status/phase")
                        .putArray("in")
                        .add(phase));
        return KindDescription.read(fields);
    }

    @Override
    List<String> templatePaths(JsonNode pod) {
        return List.of("");
    }

    @Override
    public List<PodSetTemplate> findTemplates(JsonNode pod, ReferencedObjects references) {
        return List.of(template(pod, POD_SET));
    }

    public static PodSetTemplate template(JsonNode pod, String podSet) {
        return PodSetTemplate.at(PodSpecs.template(pod), "", podSet, 1);
    }

    /** The pod set may have any name, since a group's member is injected into as a pod. */
    @Override
    public Optional<PodSetInfo.Target> injectionTarget(ObjectNode pod, String podSet) {
        return Optional.of(PodSetInfo.Target.ofTemplate(pod));
    }

    /** The copy gets all the labels of its template, as the pods of any other kind do. */
    @Override
    public PodSetInfo infoToWrite(PodSetInfo info, PodSetTemplate template) {
        return info.withLabels(Json.strings(template.pod().at("/metadata/labels")));
    }

    @Override
    public void stripGenerated(ObjectNode copy) {
        PodSpecs.stripGenerated(copy.withObjectProperty("spec"));
    }

    @Override
    public Optional<Problem> waitReason(JsonNode pod) {
        return Gates.waitReason(pod);
    }

    @Override
    public boolean isReady(JsonNode pod) {
        return Conditions.of(pod.path("status")).isTrue("Ready");
    }

    @Override
    public boolean hasProgress(JsonNode pod) {
        return isReady(pod);
    }

    /** A pod's deletionTimestamp is the end of its grace period, and its kubelet may write its status once more after that. */
    @Override
    public Optional<ObjectNode> resultHiddenByDeletion(ObjectNode pod) {
        Instant deleted = Conditions.instant(Json.text(pod.at("/metadata/deletionTimestamp")))
                .minusSeconds(pod.at("/metadata/deletionGracePeriodSeconds").asLong(0));
        return pod.path("status").findValuesAsString("finishedAt").stream()
                .map(Conditions::instant)
                .max(Comparator.naturalOrder())
                .filter(ended -> outcome(pod).isPresent() && !ended.isAfter(deleted))
                // Times have whole seconds, and a pod that obeys SIGTERM at once ends in the second of its deletion.
                .filter(ended -> ended.isBefore(deleted) || !hasEndedBySigterm(pod))
                .map(ended -> pod);
    }

    private static boolean hasEndedBySigterm(JsonNode pod) {
        return pod.at("/status/containerStatuses")
                .valueStream()
                .anyMatch(
                        container -> container.at("/state/terminated/exitCode").asInt(0) == SIGTERM_EXIT_CODE);
    }

    @Override
    public ObjectNode mirroredStatus(JsonNode hubPod, ObjectNode copyStatus, Instant now) {
        return PodStatuses.mirrored(hubPod, copyStatus, now);
    }

    @Override
    public ObjectNode idleStatus(JsonNode hubPod, Instant now) {
        return PodStatuses.idle(hubPod, now);
    }

    /** Tekton starts its steps through an annotation, and stops its sidecars by changing their images. */
    @Override
    public ObjectNode live(JsonNode pod) {
        ObjectNode live = Json.object().set("metadata", PodSpecs.portableMetadata(pod));
        for (String list : PodSpecs.CONTAINER_LISTS) {
            pod.path("spec")
                    .path(list)
                    .forEach(container -> live.withArray("/spec/" + list)
                            .addObject()
                            .put("name", Json.text(container.path("name")))
                            .put("image", Json.text(container.path("image"))));
        }
        Json.put(live, DEADLINE, pod.at(DEADLINE));
        return live;
    }

    @Override
    public void removeLiveFields(ObjectNode pod) {
        Json.remove(pod, DEADLINE);
        PodSpecs.containers(pod.path("spec")).forEach(container -> container.remove("image"));
    }

    @Override
    void applyLive(ObjectNode copy, LiveRecord earlier, JsonNode live) {
        Map<String, String> images = LiveRecord.of(live, List.of()).images();
        PodSpecs.containers(copy.path("spec")).forEach(container -> {
            String name = Json.text(container.path("name"));
            String image = images.get(name);
            if (image != null && !image.equals(earlier.images().get(name))) {
                container.put("image", image);
            }
        });
        // Kubernetes lets a deadline only come nearer, and the worker may have set one.
        if (live.at(DEADLINE).asLong(Long.MAX_VALUE) < copy.at(DEADLINE).asLong(Long.MAX_VALUE)) {
            Json.put(copy, DEADLINE, live.at(DEADLINE));
        }
    }
}
