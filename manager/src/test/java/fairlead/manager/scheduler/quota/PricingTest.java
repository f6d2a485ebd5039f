package fairlead.manager.scheduler.quota;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.cpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.quota;
import static fairlead.manager.scheduler.harness.QueueSpecs.resource;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PricingTest extends SchedulerHarness {
    private static final Map<String, Pricing.Transformation> CREDITS = Map.of(
            "example.com/gpu-type1", replacedBy(5, 10),
            "example.com/gpu-type2", replacedBy(20, 40),
            "cpu", new Pricing.Transformation(false, "", Map.of("example.com/credits", BigDecimal.ONE)));

    @BeforeEach
    void oneNode() {
        worker("w")
                .nodes(
                        1,
                        "{cpu: 8, memory: 1Ti, nvidia.com/gpu: 8, example.com/gpu-type1: 2, example.com/gpu-type2: 1}");
    }

    /** The figures are those of Kueue's page on administering quotas. Its total of credits is 2 × 10 + 40 + 1. */
    @Test
    void requestsAreChargedAsTransformedAndNeedRoomAsTheyAre() {
        price(new Pricing(List.of(), CREDITS, false));
        queue(
                "a",
                quota(
                        resource("cpu", 9),
                        resource("memory", "1Ti"),
                        resource("example.com/gpu-memory", "1Ti"),
                        resource("example.com/credits", 1000)));
        JobRequest request =
                in("a").requesting("{cpu: 1, memory: 100Gi, example.com/gpu-type1: 2, example.com/gpu-type2: 1}");

        assertThat(chargeOf(run(request)))
                .isEqualTo(Resources.parse(Map.of(
                        "cpu", "1", "memory", "100Gi", "example.com/gpu-memory", "30Gi", "example.com/credits", "61")));
        assertThat(submit(request).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void anOutputMayBeScaledByAnotherRequest() {
        var perGpu = new Pricing.Transformation(true, GPU, Map.of("example.com/credits", BigDecimal.TEN));
        price(new Pricing(List.of(), Map.of("cpu", perGpu), false));
        queue("a", quota(resource(GPU, 8), resource("example.com/credits", 1000)));

        FakeJob job = run(in("a").pods(2).requesting("{cpu: 500m, nvidia.com/gpu: 3}"));

        assertThat(chargeOf(job)).isEqualTo(Resources.parse(Map.of(GPU, "6", "example.com/credits", "30")));
    }

    @Test
    void anExcludedResourceNeedsNoQuotaButStillNeedsRoom() {
        price(new Pricing(List.of("nvidia.com"), Map.of(), false));
        queue("a", cpus(8));
        JobRequest request = in("a").requesting("{cpu: 1, nvidia.com/gpu: 8}");

        assertThat(chargeOf(run(request)).names()).containsExactly("cpu");
        assertThat(submit(request).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aResourceThatTheQueueDoesNotCoverIsFreeOnlyIfSoConfigured() {
        queue("a", cpus(8));
        FakeJob job = submit(in("a").requesting("{cpu: 1, nvidia.com/gpu: 8}"));
        assertThat(job.outcome()).isEqualTo("NoMatchingFlavor");

        price(new Pricing(List.of(), Map.of(), true));

        assertThat(chargeOf(job).names()).containsExactly("cpu");
    }

    @Test
    void podsThatAreNoLongerNeededGiveTheirPartBack() {
        queue("a", gpus(8));

        Admission left = run(in("a").pods(4).gpus(2)).admission().less(Map.of("set0", 3));

        assertThat(left.usage().amounts()).isEqualTo(Map.of(new FlavorResource("default", GPU), 2L));
    }

    private void price(Pricing pricing) {
        configure(new SchedulerConfig(List.of(), pricing, false));
    }

    private static Resources chargeOf(FakeJob job) {
        return job.admission().charges().get(0).total();
    }

    private static Pricing.Transformation replacedBy(long gibibytes, int credits) {
        return new Pricing.Transformation(
                true,
                "",
                Map.of(
                        "example.com/gpu-memory",
                        BigDecimal.valueOf(gibibytes << 30),
                        "example.com/credits",
                        BigDecimal.valueOf(credits)));
    }
}
