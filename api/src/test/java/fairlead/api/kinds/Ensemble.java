package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A made-up kind that is unlike a Job: its pod sets are a list, and its switches are nested. It has no status. */
final class Ensemble implements JobKind {
    @Override
    public ResourceType type() {
        return new ResourceType("example.com", "v1", "ensembles", "Ensemble");
    }

    @Override
    public String name() {
        return "example.com/ensemble";
    }

    @Override
    public List<Template> templates(JsonNode job) {
        JsonNode roles = job.at("/spec/roles");
        return IntStream.range(0, roles.size())
                .mapToObj(i -> new Template(
                        roles.get(i).path("name").asString(),
                        roles.get(i).path("replicas").asInt(1),
                        JsonPointer.compile("/spec/roles/" + i + "/pod")))
                .toList();
    }

    @Override
    public JsonPointer suspendPath() {
        return JsonPointer.compile("/spec/runPolicy/suspend");
    }

    @Override
    public JsonPointer managedByPath() {
        return JsonPointer.compile("/spec/runPolicy/managedBy");
    }

    @Override
    public String ownController() {
        return "example.com/conductor";
    }

    @Override
    public List<JsonPointer> hubOnlyPaths() {
        return List.of(JsonPointer.compile("/spec/runPolicy/ttl"));
    }

    @Override
    public void stripGenerated(ObjectNode copy) {}

    @Override
    public Optional<Outcome> outcome(JsonNode job) {
        return Optional.empty();
    }

    @Override
    public boolean hasProgress(JsonNode job) {
        return false;
    }

    @Override
    public Map<String, Integer> podsNeeded(JsonNode job) {
        return templates(job).stream().collect(Collectors.toMap(Template::name, Template::count));
    }

    @Override
    public ObjectNode mirroredStatus(JsonNode hubJob, JsonNode copyStatus, Instant now) {
        return Json.object();
    }

    @Override
    public ObjectNode idleStatus(JsonNode hubJob, Instant now) {
        return Json.object();
    }
}
