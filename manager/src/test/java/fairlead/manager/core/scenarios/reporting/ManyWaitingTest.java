package fairlead.manager.core.scenarios.reporting;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.hello;
import static fairlead.manager.core.harness.Samples.node;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManyWaitingTest extends CoreFixture {
    private static final int JOBS = 200;

    private FakeAgent agent;

    @BeforeEach
    void fillTheQueue() {
        agent = connect("worker1");
        agent.has(List.of(node("n1", 1, "")));
        IntStream.range(0, JOBS).forEach(i -> submit(gang("job-" + i, 1, 8)));
        pass(Duration.ofSeconds(2));
    }

    @Test
    void everyJobIsToldAtOnceWhyItWaits() {
        assertThat(messages()).allMatch(message -> message.contains("nearest: worker1, 1"));
    }

    @Test
    void newFiguresReachAFewAtATimeAndAllInTheEnd() {
        agent.has(List.of(node("n1", 2, "")));

        pass(Duration.ofSeconds(7));
        assertThat(messages())
                .filteredOn(message -> message.contains("nearest: worker1, 2"))
                .hasSizeBetween(1, JOBS / 4);
        pass(Duration.ofSeconds(10));
        assertThat(messages()).allMatch(message -> message.contains("nearest: worker1, 2"));
    }

    @Test
    void aNewLeaderDoesNotRewriteThemAllWhileTheAgentsReturn() {
        writes().clear();

        restartManager();
        pass(Duration.ofSeconds(7));
        dial("worker1", Link.AGENT, hello("agent-1", "worker1-uid")).has(List.of(node("n1", 1, "")));
        pass(Duration.ofSeconds(30));

        assertThat(writes())
                .filteredOn(write -> write.type().equals(HubTypes.WORKLOAD))
                .hasSizeLessThan(JOBS);
        assertThat(messages()).allMatch(message -> message.contains("nearest: worker1, 1"));
    }

    @Test
    void amongVeryManyKindsOfJobRoomIsUsedAtOnce() {
        setQuota(10_000);
        IntStream.rangeClosed(2, 250).forEach(pods -> submit(gang("wide-" + pods, pods, 8)));
        pass(Timeouts.CORE_TICK);

        agent.has(List.of(node("n1", 8, "")));

        assertThat(agent.assigned()).hasSize(1);
    }

    @Test
    void amongFewKindsRoomIsUsedAtOnce() {
        agent.has(List.of(node("n1", 8, "")));

        assertThat(agent.assigned()).hasSize(1);
    }

    private List<String> messages() {
        return IntStream.range(0, JOBS)
                .mapToObj(i -> conditionsOf("job-" + i).message("QuotaReserved"))
                .toList();
    }
}
