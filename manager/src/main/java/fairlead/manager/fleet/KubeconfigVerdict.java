package fairlead.manager.fleet;

import fairlead.api.Problem;
import fairlead.manager.core.workers.Probe;
import fairlead.manager.login.Login;
import java.util.Optional;

/**
 * What is known of one link's credentials, for the condition KubeconfigValid.
 *
 * @param use what came of the last attempt to connect with them
 * @param refresh what came of the last attempt to get fresh ones
 */
record KubeconfigVerdict(Optional<Probe.Result> use, Optional<Probe.Result> refresh) {
    static final KubeconfigVerdict UNKNOWN = new KubeconfigVerdict(Optional.empty(), Optional.empty());

    KubeconfigVerdict used(Probe.Result result) {
        return new KubeconfigVerdict(Optional.of(result), refresh);
    }

    KubeconfigVerdict refreshed(Probe.Result result) {
        return new KubeconfigVerdict(use, Optional.of(result));
    }

    /** Empty while nothing has failed and the worker has not been asked yet. */
    Optional<Probe.Result> result() {
        Optional<Probe.Result> failedRefresh = refresh.filter(result -> !result.passed());
        if (use.isEmpty()) {
            return failedRefresh;
        }
        if (use.get().passed()) {
            return refresh.or(() -> use);
        }
        // A failed refresh says why the credentials have gone stale, and what to do about it.
        return failedRefresh
                .filter(result -> use.get().detail().reason().equals(Login.REJECTED))
                .map(result -> new Probe.Result(
                        false, new Problem(Login.REJECTED, result.detail().message())))
                .or(() -> use);
    }
}
