package fairlead.api.nodes;

import fairlead.api.Json;
import fairlead.api.resources.PodRequests;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A port of the node that a pod takes for itself. An empty address stands for all of the node's addresses. */
public record HostPort(String address, String protocol, int port) {
    public HostPort {
        Objects.requireNonNull(address, "address");
        Objects.requireNonNull(protocol, "protocol");
    }

    /** With {@code hostNetwork}, every declared port of a container is one of the node. */
    static List<HostPort> parseAll(JsonNode podSpec) {
        boolean hostNetwork = podSpec.path("hostNetwork").asBoolean(false);
        Stream<JsonNode> sidecars = podSpec.path("initContainers").valueStream().filter(PodRequests::isSidecar);
        return Stream.concat(sidecars, podSpec.path("containers").valueStream())
                .flatMap(container -> container.path("ports").valueStream())
                .map(port -> new HostPort(
                        Json.text(port.path("hostIP")).replaceFirst("^0\\.0\\.0\\.0$", ""),
                        port.hasNonNull("protocol") ? Json.text(port.path("protocol")) : "TCP",
                        port.path(hostNetwork ? "containerPort" : "hostPort").asInt(0)))
                .filter(port -> port.port > 0)
                .toList();
    }

    boolean collidesWith(HostPort other) {
        return port == other.port
                && protocol.equals(other.protocol)
                && (address.isEmpty() || other.address.isEmpty() || address.equals(other.address));
    }
}
