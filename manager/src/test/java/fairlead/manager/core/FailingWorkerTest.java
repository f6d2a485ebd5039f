package fairlead.manager.core;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.Samples.gang;
import static fairlead.manager.core.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FailingWorkerTest extends Bench {
    private Agent first;
    private Agent second;
    private int jobs;

    @BeforeEach
    void twoIdleWorkers() {
        first = connect("worker1");
        second = connect("worker2");
    }

    @Test
    void fiveQuickFailuresInARowSendJobsElsewhereForFiveMinutes() {
        end(5, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker2");
        assertThat(Conditions.of(statusOf("worker1")).message("JobsFailing")).contains("5 minutes: ml.");
        pass(Duration.ofMinutes(5));
        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void aSuccessEndsTheStreak() {
        end(4, first, "Failed");
        end(1, first, "Complete");
        end(4, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void failuresThatAreFarApartAreSomeoneDebugging() {
        end(4, first, "Failed");
        pass(Duration.ofMinutes(3));
        end(1, first, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    @Test
    void jobsThatFailEverywhereCloseNoCluster() {
        end(5, first, "Failed");
        end(5, second, "Failed");

        assertThat(nextJobGoesTo()).isEqualTo("worker1");
    }

    private void end(int times, Agent worker, String outcome) {
        for (int i = 0; i < times; i++) {
            String name = "job" + ++jobs;
            Attempt attempt = submit(gang(name, 1, 1));
            assertThat(worker.assigned()).contains(attempt);
            var status = yaml("conditions: [{type: %s, status: 'True'}]".formatted(outcome));
            worker.say(new AttemptReport(
                    attempt, new ObjectKey("ml", name), Phase.ENDED, status, Map.of(), Map.of(), false, false, ""));
            worker.say(report(attempt, Phase.GONE));
        }
    }

    private String nextJobGoesTo() {
        String name = "job" + ++jobs;
        submit(gang(name, 1, 1));
        return clusterOf(name);
    }
}
