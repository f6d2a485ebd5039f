package fairlead.api.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.PodFailure;
import fairlead.api.protocol.Wire;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogInputTest {
    @ParameterizedTest
    @CsvSource({
        "pod, ../secrets, the name of a pod",
        "container, a&previous=true, the name of a container",
        "follow, yes, true or false",
        "tailLines, -2, 0 or more",
        "sinceSeconds, 0, 1 or more",
        "sinceTime, yesterday, a time such as",
        "insecureSkipTLSVerifyBackend, true, has no parameter"
    })
    void aBadParameterIsNamedWithItsRemedy(String name, String value, String remedy) {
        assertThatThrownBy(() -> LogQuery.parse(Map.of(name, value)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(name, remedy);
    }

    @Test
    void onePodAndAllPodsExcludeEachOther() {
        assertThatThrownBy(() -> LogQuery.parse(Map.of("pod", "a", "allPods", "true")))
                .hasMessageContaining("only one of them");
    }

    @Test
    void anAgentPassesOnOnlyTheParametersThatItKnows() {
        LogQuery unchecked = new LogQuery(Map.of("insecureSkipTLSVerifyBackend", "true", "tailLines", "3"));

        assertThat(unchecked.forContainer("main", false)).containsOnlyKeys("container", "follow", "tailLines");
    }

    @ParameterizedTest
    @CsvSource({"'*', 4", "AAAA, 6000"})
    void aFrameThatIsMalformedOrTooLargeIsRefused(String data, int times) {
        String message =
                "{\"type\":\"LogPart\",\"stream\":1,\"frame\":{\"data\":\"%s\"}}".formatted(data.repeat(times));

        assertThatThrownBy(() -> Wire.decode(message)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void theFocusIsOnTheLeadingSetAndThePodOnRecord() {
        PodFailure failure =
                new PodFailure("train-7", "n1", "pod", PodFailure.Stage.ENDED, 1, "Error", "see pod x now");
        Conditions conditions = Conditions.of(Json.object())
                .with("Finished", true, new Problem("Failed", ""), Instant.EPOCH)
                .with(
                        PodFailure.CONDITION,
                        true,
                        new Problem("Error", "In attempt 1 on cluster pod, " + failure.describe()),
                        Instant.EPOCH);

        assertThat(LogFocus.of(List.of("worker", "launcher"), conditions))
                .isEqualTo(new LogFocus("launcher", true, "train-7"));
    }
}
