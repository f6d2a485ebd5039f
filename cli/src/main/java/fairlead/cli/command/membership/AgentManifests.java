package fairlead.cli.command.membership;

import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.Manifest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What deploy/agent.yaml installs on a worker. The build packs that file into this program. */
record AgentManifests(List<Manifest> all) {
    static final String CONTAINER = "/spec/template/spec/containers/0";

    static AgentManifests bundled() {
        try (InputStream file = AgentManifests.class.getResourceAsStream("agent.yaml")) {
            if (file == null) {
                throw new CommandException(
                        "this build of fairlead lacks deploy/agent.yaml. Build it again with \"make build\".");
            }
            return new AgentManifests(Yaml.readAll(file.readAllBytes(), "agent.yaml").stream()
                    .map(object -> new Manifest(typeOf(object), (ObjectNode) object))
                    .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Manifest deployment() {
        return all.stream()
                .filter(manifest -> manifest.is(ResourceType.DEPLOYMENT))
                .findFirst()
                .orElseThrow();
    }

    /** The namespace, accounts and roles. A worker that only dials in gives the hub no account. */
    List<Manifest> access(boolean forHubToo) {
        return all.stream()
                .filter(manifest -> !manifest.is(ResourceType.DEPLOYMENT))
                .filter(manifest -> forHubToo || !manifest.key().name().equals(Membership.HUB_ACCOUNT))
                .map(manifest -> forHubToo ? manifest : withoutHubSubject(manifest))
                .toList();
    }

    private static Manifest withoutHubSubject(Manifest manifest) {
        ObjectNode copy = manifest.object().deepCopy();
        if (copy.path("subjects") instanceof ArrayNode subjects) {
            subjects.removeIf(subject -> Json.text(subject.path("name")).equals(Membership.HUB_ACCOUNT));
        }
        return new Manifest(manifest.type(), copy);
    }

    private static ResourceType typeOf(JsonNode object) {
        String apiVersion = Json.text(object.path("apiVersion"));
        String kind = Json.text(object.path("kind"));
        return new ResourceType(
                ResourceType.groupOf(apiVersion),
                apiVersion.substring(apiVersion.indexOf('/') + 1),
                kind.toLowerCase(Locale.ROOT) + "s",
                kind);
    }
}
