package fairlead.manager.login;

import fairlead.api.protocol.HubToken;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** How long credentials are used before they are refreshed. */
final class RefreshTimes {
    private RefreshTimes() {}

    /** Only the token's lifetime matters, so the worker's clock may be wrong. No worker can force a stream of writes. */
    static Duration of(HubToken token) {
        Duration lifetime = Collections.max(List.of(token.lifetime(), HubToken.SHORTEST));
        return withinLimits(lifetime.dividedBy(Thresholds.RENEWALS_PER_TOKEN));
    }

    /** Half of what is left, because a plugin with a cache prints the same token until that is about to expire. */
    static Duration ofPlugin(Optional<Instant> expires, Instant now) {
        return expires.map(end -> withinLimits(Duration.between(now, end).dividedBy(2)))
                .orElse(Timeouts.LONGEST_TOKEN_USE);
    }

    private static Duration withinLimits(Duration wanted) {
        Duration capped = Collections.min(List.of(wanted, Timeouts.LONGEST_TOKEN_USE));
        return Collections.max(List.of(capped, Timeouts.SHORTEST_TOKEN_USE));
    }
}
