package fairlead.manager.core.workers;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class FinishedCopyLimitTest {
    private static final Instant START = Instant.parse("2030-01-01T12:00:00Z");

    private final Map<AttemptReport, HubWorkload> workloads = new LinkedHashMap<>();

    @Test
    void pastTheLimitTheOldestCopiesOfTheNamespaceWithMostGo() {
        end("quiet", 10, true);
        List<Attempt> sweep = end("busy", Thresholds.MAX_FINISHED_COPIES - 10, true);
        assertThat(surplus()).isEmpty();

        end("quiet", 1, true);

        assertThat(surplus())
                .containsExactlyElementsOf(sweep.stream()
                        .limit(Thresholds.MAX_FINISHED_COPIES + 1 - Thresholds.FINISHED_COPIES_AFTER_TRIM)
                        .map(attempt -> new Message.Remove(attempt, "busy", false))
                        .toList());
    }

    @Test
    void aCopyWhoseResultIsNotStoredNeverGoes() {
        end("busy", Thresholds.MAX_FINISHED_COPIES + 1, false);

        assertThat(surplus()).isEmpty();
    }

    private List<Message.Remove> surplus() {
        Worker worker = new Worker("worker1");
        workloads.forEach(worker::noteIfFinished);
        return worker.surplusCopies();
    }

    /** Each job ends a second after the previous job. */
    private List<Attempt> end(String namespace, int copies, boolean stored) {
        List<Attempt> attempts = new ArrayList<>();
        for (int i = 0; i < copies; i++) {
            String name = "job-" + workloads.size();
            ObjectNode workload = Json.object();
            workload.putObject("metadata")
                    .put("namespace", namespace)
                    .put("name", name)
                    .put("uid", name);
            workload.withArray("/status/conditions")
                    .addObject()
                    .put("type", "Finished")
                    .put("status", stored ? "True" : "False")
                    .put(
                            "lastTransitionTime",
                            START.plusSeconds(workloads.size()).toString());
            Attempt attempt = new Attempt(name, 1);
            workloads.put(
                    AttemptReport.of(attempt, new ObjectKey(namespace, name), Phase.ENDED, ""),
                    HubWorkload.parse(workload));
            attempts.add(attempt);
        }
        return attempts;
    }
}
