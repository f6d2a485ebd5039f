package fairlead.manager.fleet;

import fairlead.api.protocol.TokenHashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The open connections of agents, and the token that each came with. Use from one Vert.x context. */
final class AgentConnections {
    /** One has the session. The others are a successor, and connections that have died unnoticed. */
    static final int MAX_PER_CLUSTER = 4;

    static final int MAX_IN_ALL = 2000;

    private record Caller(String cluster, String tokenHash, BooleanSupplier isClosed) {}

    private final List<Caller> open = new ArrayList<>();

    void add(String cluster, String token, BooleanSupplier isClosed) {
        open.add(new Caller(cluster, TokenHashes.hash(token), isClosed));
    }

    /** Why this cluster cannot open another connection. */
    Optional<String> whyFull(String cluster) {
        if (of(cluster).count() >= MAX_PER_CLUSTER) {
            return Optional.of("%s has %d connections open, which is the limit. Run one agent for each cluster."
                    .formatted(cluster, MAX_PER_CLUSTER));
        }
        return open.size() >= MAX_IN_ALL
                ? Optional.of("The manager has %d agents' connections open, which is the limit. Use another hub."
                        .formatted(MAX_IN_ALL))
                : Optional.empty();
    }

    boolean anyRevoked(String cluster, TokenHashes accepted) {
        return of(cluster).anyMatch(caller -> !accepted.hashes().contains(caller.tokenHash()));
    }

    private Stream<Caller> of(String cluster) {
        open.removeIf(caller -> caller.isClosed().getAsBoolean());
        return open.stream().filter(caller -> caller.cluster().equals(cluster));
    }
}
