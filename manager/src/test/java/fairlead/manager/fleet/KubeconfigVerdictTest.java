package fairlead.manager.fleet;

import static fairlead.manager.fleet.KubeconfigVerdict.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.manager.core.workers.Probe;
import org.junit.jupiter.api.Test;

class KubeconfigVerdictTest {
    private static final Probe.Result VALID = new Probe.Result(true, new Problem("Valid", "It works."));
    private static final Probe.Result RENEWED = new Probe.Result(true, new Problem("TokenRenewed", "It is new."));
    private static final Probe.Result NOT_RENEWED = failed("TokenNotRenewed", "Grant the role.");

    @Test
    void freshCredentialsCountOnlyOnceTheWorkerHasTakenThem() {
        Probe.Result rejected = failed("CredentialsRejected", "Replace them.");

        assertThat(UNKNOWN.refreshed(RENEWED).result()).isEmpty();
        assertThat(UNKNOWN.refreshed(RENEWED).used(rejected).result()).contains(rejected);
        assertThat(UNKNOWN.refreshed(RENEWED).used(VALID).result()).contains(RENEWED);
    }

    @Test
    void aReconnectDoesNotHideAFailedRefresh() {
        assertThat(UNKNOWN.refreshed(NOT_RENEWED).used(VALID).result()).contains(NOT_RENEWED);
    }

    @Test
    void aFailedRefreshExplainsARejectionAndNothingElse() {
        Probe.Result unreachable = failed("Unreachable", "Check the network.");

        assertThat(UNKNOWN.refreshed(NOT_RENEWED).used(unreachable).result()).contains(unreachable);
        assertThat(UNKNOWN.refreshed(NOT_RENEWED)
                        .used(failed("CredentialsRejected", "Replace them."))
                        .result())
                .contains(failed("CredentialsRejected", "Grant the role."));
    }

    private static Probe.Result failed(String reason, String message) {
        return new Probe.Result(false, new Problem(reason, message));
    }
}
