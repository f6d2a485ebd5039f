package fairlead.manager.fleet;

import fairlead.api.protocol.TokenHashes;
import fairlead.manager.limits.Thresholds;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The open connections of agents, and the token that each came with. Use from one Vert.x context. */
final class AgentConnections {
    private record Connection(String cluster, String tokenHash, BooleanSupplier isClosed) {}

    private final List<Connection> connections = new ArrayList<>();

    void add(String cluster, String token, BooleanSupplier isClosed) {
        connections.removeIf(connection -> connection.isClosed().getAsBoolean());
        connections.add(new Connection(cluster, TokenHashes.hash(token), isClosed));
    }

    /** Why this cluster cannot open another connection. */
    Optional<String> whyFull(String cluster) {
        if (open().filter(connection -> connection.cluster().equals(cluster)).count()
                >= Thresholds.MAX_CONNECTIONS_PER_WORKER) {
            return Optional.of("%s has %d connections open, which is the limit. Run one agent for each cluster."
                    .formatted(cluster, Thresholds.MAX_CONNECTIONS_PER_WORKER));
        }
        String text = "The manager has %d agents' connections open, which is the limit. Use another hub.";
        return open().count() >= Thresholds.MAX_AGENT_CONNECTIONS
                ? Optional.of(text.formatted(Thresholds.MAX_AGENT_CONNECTIONS))
                : Optional.empty();
    }

    boolean anyRevoked(String cluster, TokenHashes accepted) {
        return open().anyMatch(each ->
                each.cluster().equals(cluster) && !accepted.hashes().contains(each.tokenHash()));
    }

    private Stream<Connection> open() {
        return connections.stream().filter(connection -> !connection.isClosed().getAsBoolean());
    }
}
