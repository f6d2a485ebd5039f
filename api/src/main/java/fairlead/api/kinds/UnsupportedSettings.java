package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.nodes.PodSetTopologyRequest;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What a job asks for that Fairlead cannot honour, and without which it would run wrongly or past its quota. */
public final class UnsupportedSettings {
    private UnsupportedSettings() {}

    /**
     * Why a label or an annotation makes the job unacceptable: it restricts where, when or how long the job runs
     * but is set in a place where it has no effect, or it asks for slices or a group that the pod sets cannot form.
     */
    public static Optional<String> setting(JsonNode job, List<PodSetTemplate> templates) {

        Set<String> keys = new TreeSet<>();
        Stream.of(
                        Stream.of(job.path("metadata")),
                        job.path("spec").findValues("metadata").stream(),
                        templates.stream().map(template -> template.pod().path("metadata")))
                .flatMap(parts -> parts)
                .forEach(metadata -> Stream.of("labels", "annotations")
                        .forEach(field -> keys.addAll(metadata.path(field).propertyNames())));
        Meta meta = Meta.of(job);
        for (String key : keys) {
            Optional<String> cause =
                    missingPlace(key, meta, job, templates).map("it counts only as %s. Move it there."::formatted);
            if (cause.isPresent()) {
                return Optional.of("It has %s, but %s".formatted(key, cause.get()));
            }
        }
        // The topology annotations of a LeaderWorkerSet are about one of its replicas.
        int replicas = job.path("spec").has("leaderWorkerTemplate")
                ? Math.max(1, job.at("/spec/replicas").asInt(1))
                : 1;
        // One member cannot show the pod sets of its group, which is judged once it is assembled.
        boolean isMember = job.path("spec").has("containers") && keys.contains(Names.GROUP_NAME);
        return isMember || Collections.disjoint(keys, PodSetTopologyRequest.ANNOTATIONS)
                ? Optional.empty()
                : PodSetTopologyRequest.faultAmong(templates.stream()
                        .map(template ->
                                template.withCount(template.count() / replicas).podSet())
                        .toList());
    }

    /** Why the devices of a job's pods cannot be counted, whatever their ResourceClaimTemplates say. */
    public static Optional<String> devices(JsonNode job, List<PodSetTemplate> templates) {
        List<JsonNode> counted = templates.stream()
                .flatMap(template -> template.pod().at("/spec/resourceClaims").valueStream())
                .toList();
        return claimWithoutTemplate(job)
                .or(() -> withoutTemplate(counted.stream()))
                .or(
                        () -> claimsIn(job)
                                .filter(claim -> !counted.contains(claim))
                                .findFirst()
                                .map(
                                        claim ->
                                                "It has resourceClaims outside the pod templates that Fairlead reads, so their devices cannot be counted. Move them into one."));
    }

    /** The part of {@link #devices} that needs no pod templates. */
    public static Optional<String> claimWithoutTemplate(JsonNode job) {
        return withoutTemplate(claimsIn(job));
    }

    private static Stream<JsonNode> claimsIn(JsonNode job) {
        return job.path("spec").findValues("resourceClaims").stream().flatMap(JsonNode::valueStream);
    }

    private static Optional<String> withoutTemplate(Stream<JsonNode> claims) {
        String text =
                "In its resourceClaims, %s names no template. Pods can share a ResourceClaim, so it cannot be charged to one job. Use resourceClaimTemplateName.";
        return claims.filter(claim ->
                        Json.text(claim.path("resourceClaimTemplateName")).isEmpty())
                .findFirst()
                .map(claim -> text.formatted(Json.text(claim.path("name"))));
    }

    /** Where a restriction must be set to take effect; empty if it is set there, or is no restriction. */
    private static Optional<String> missingPlace(
            String key, Meta job, JsonNode object, List<PodSetTemplate> templates) {
        return switch (key) {
            case Names.MAX_EXECUTION_LABEL ->
                Optional.of("a label of the job").filter(place -> !job.labels().containsKey(key));
            // A chart may also put a gate on the pod template, where it remains after the job's own gate is removed.
            case AdmissionGates.ANNOTATION ->
                Optional.of("an annotation of the job")
                        .filter(place -> !job.annotations().containsKey(key)
                                && !job.annotations().containsKey(Names.MANIFEST_GATES_ANNOTATION));
            case Names.REQUIRED_CLUSTERS_ANNOTATION,
                    Names.ON_WORKER_LOST_ANNOTATION,
                    Names.MAX_NODE_RESTARTS_ANNOTATION ->
                Optional.of("an annotation of the job")
                        .filter(place -> !job.annotations().containsKey(key));
            case Names.REQUIRED_TOPOLOGY_ANNOTATION,
                    Names.SLICE_TOPOLOGY_ANNOTATION,
                    Names.SLICE_SIZE_ANNOTATION,
                    Names.SLICE_LAYERS_ANNOTATION,
                    Names.POD_SET_GROUP_ANNOTATION ->
                Optional.of("an annotation of a pod template, which a TrainJob has in its runtime")
                        .filter(place -> templates.stream().noneMatch(template -> takesEffect(key, template, object))
                                || standsAboveNoPodTemplate(key, object));
            default -> Optional.empty();
        };
    }

    /** The pod set of a LeaderWorkerSet has the level that its template requires as slices. */
    private static boolean takesEffect(String key, PodSetTemplate template, JsonNode job) {
        return isAnnotated(template.pod(), key)
                || (template.path().contains("/leaderWorkerTemplate/") && isAnnotated(job.at(template.path()), key));
    }

    /** Whether a part of the job, such as one Job of a JobSet, has the annotation while none of its pod templates has. */
    private static boolean standsAboveNoPodTemplate(String key, JsonNode job) {
        return job.path("spec").findParents("metadata").stream()
                .filter(part -> isAnnotated(part, key))
                .anyMatch(part -> part.findParents("metadata").stream()
                        .noneMatch(inner -> inner.path("spec").has("containers") && isAnnotated(inner, key)));
    }

    private static boolean isAnnotated(JsonNode part, String key) {
        return part.at("/metadata/annotations").has(key);
    }
}
