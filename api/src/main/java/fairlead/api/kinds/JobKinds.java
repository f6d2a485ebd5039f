package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The registry of job kinds. Watches, webhook rules and the agent's permission check all derive from it. */
public record JobKinds(List<JobKind> all) {
    public static final JobKinds BUILT_IN = new JobKinds(List.of(new BatchJob()));

    public Optional<JobKind> named(String name) {
        return all.stream().filter(kind -> kind.name().equals(name)).findFirst();
    }

    public Optional<JobKind> of(ResourceType type) {
        return all.stream().filter(kind -> kind.type().equals(type)).findFirst();
    }

    public Optional<JobKind> ofObject(JsonNode object) {
        return all.stream()
                .filter(kind -> kind.type().kind().equals(Json.text(object.path("kind")))
                        && kind.type().apiVersion().equals(Json.text(object.path("apiVersion"))))
                .findFirst();
    }

    public List<String> names() {
        return all.stream().map(JobKind::name).toList();
    }
}
