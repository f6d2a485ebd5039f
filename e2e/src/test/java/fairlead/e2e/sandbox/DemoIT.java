package fairlead.e2e.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.SandboxExtension;
import fairlead.sandbox.command.Demo;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SandboxExtension.class)
@Exclusive
class DemoIT {
    @AfterEach
    void deleteTheExamples(Sandbox sandbox) {
        String examples = Build.current().file("examples").toString();
        sandbox.hub().kubectl("delete", "--ignore-not-found", "--timeout=1m", "-f", examples);
    }

    @Test
    void theExamplesLandWhereTheyFitAndCompleteOnTheHub(Sandbox sandbox) {
        var output = new ByteArrayOutputStream();

        new Demo(Build.current(), sandbox, new PrintStream(output, true, UTF_8)).show();

        assertThat(output.toString(UTF_8))
                .containsPattern("hello-arm64 +an arm64 node +worker2")
                .containsPattern("train-8-gpus +8 GPUs in one node +worker2")
                .containsPattern("hello +Complete +1/1")
                .containsPattern("sweep +Completed")
                .containsPattern("all-reduce +Succeeded")
                .contains("were simulated");
    }
}
