package fairlead.manager.login;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.protocol.HubToken;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefreshTimesTest {
    @ParameterizedTest
    @CsvSource({"P14D, 86400", "P365D, 86400", "PT24H, 6171", "PT10M, 42", "PT1S, 42"})
    void aTokenIsRenewedByTheLifetimeThatTheWorkerGranted(Duration lifetime, long seconds) {
        HubToken token = HubToken.parse(JoinedSecrets.token(lifetime)).orElseThrow();

        assertThat(RefreshTimes.of(token).toSeconds()).isEqualTo(seconds);
    }

    @ParameterizedTest
    @CsvSource({"PT1H, PT30M", "PT0.1S, PT1S", "P400000D, P1D", ", P1D"})
    void aPluginRunsAgainHalfwayToItsCredentialsEnd(Duration left, Duration wait) {
        Optional<Instant> end = Optional.ofNullable(left).map(Instant.EPOCH::plus);

        assertThat(RefreshTimes.ofPlugin(end, Instant.EPOCH)).isEqualTo(wait);
    }
}
