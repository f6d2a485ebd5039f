package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.HubTypes;
import fairlead.manager.Manifests;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The fixture only makes the hub's objects, among them one waiting job. Another core reads them on a real thread. */
class CoreThreadTest extends CoreFixture {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final CoreThread thread = new CoreThread(new SimpleMeterRegistry());
    private final CompletableFuture<Void> hasBegun = new CompletableFuture<>();
    private final CompletableFuture<Void> mayEnd = new CompletableFuture<>();

    @AfterEach
    void stopTheThreads() {
        mayEnd.complete(null);
        assertThat(thread.read((core, now) -> {
                    Thread.currentThread().interrupt();
                    return true;
                }))
                .succeedsWithin(PATIENCE);
    }

    @Test
    void aSlowQuestionDoesNotHoldUpEvents() {
        CompletableFuture<Void> failure = startCore(() -> {});
        CompletableFuture<String> answer = thread.ask((core, now) -> () -> {
            takeLong();
            return "done";
        });

        assertEventsAreTakenMeanwhile();

        assertThat(answer).isNotDone();
        mayEnd.complete(null);
        assertThat(answer).succeedsWithin(PATIENCE).isEqualTo("done");
        assertThat(failure).isNotDone();
    }

    @Test
    void aSlowCycleDoesNotHoldUpEvents() {
        CompletableFuture<Void> failure = startCore(this::takeLong);

        assertEventsAreTakenMeanwhile();

        assertThat(failure).isNotDone();
    }

    @Test
    void aFailedComputationFailsTheCore() {
        CompletableFuture<Void> failure = startCore(CoreThreadTest::meetABug);

        assertThat(failure)
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .havingRootCause()
                .withMessage("a bug");
    }

    @Test
    void aFailedQuestionFailsOnlyItsAsker() {
        CompletableFuture<Void> failure = startCore(() -> {});

        assertThat(thread.ask((core, now) -> meetABug())).failsWithin(PATIENCE);
        assertThat(thread.ask((core, now) -> CoreThreadTest::meetABug)).failsWithin(PATIENCE);

        assertThat(thread.ask((core, now) -> () -> "done")).succeedsWithin(PATIENCE);
        assertThat(failure).isNotDone();
    }

    @Test
    void anAskerGetsTheExceptionUnwrappedSoThatItCanTellBadInputFromABug() {
        CompletableFuture<Void> failure = startCore(() -> {});

        assertThat(thread.ask((core, now) -> meetABug()).handle((answer, thrown) -> thrown))
                .succeedsWithin(PATIENCE)
                .isInstanceOf(IllegalStateException.class);
        assertThat(failure).isNotDone();
    }

    private void assertEventsAreTakenMeanwhile() {
        assertThat(hasBegun).succeedsWithin(PATIENCE);
        thread.post(new Event.Observed(
                Manifests.stored(HubTypes.WORKER_CLUSTER, "{metadata: {name: worker3, uid: third}, spec: {}}")));
        assertThat(thread.caughtUp()).succeedsWithin(PATIENCE);
        assertThat(thread.read((core, now) -> core.figures().workers()))
                .succeedsWithin(PATIENCE)
                .isEqualTo(3L);
    }

    /** Every plan prices the job's pods, and so reads the list of excluded resources. That list runs the hook. */
    private CompletableFuture<Void> startCore(Runnable whilePlanning) {
        List<String> excluded = new AbstractList<>() {
            @Override
            public String get(int index) {
                throw new IndexOutOfBoundsException(index);
            }

            @Override
            public int size() {
                whilePlanning.run();
                return 0;
            }
        };
        SchedulerConfig rules = new SchedulerConfig(List.of(), new Pricing(excluded, Map.of(), false), false);
        submit();
        backup().forEach(stored -> thread.post(new Event.Observed(stored)));
        thread.post(new Event.Leads(1));
        Core core = new Core(
                JobKinds.BUILT_IN,
                new QueueingPolicy(
                        rules,
                        Optional.empty(),
                        QueueingPolicy.Retention.FOR_EVER,
                        QueueingPolicy.DEFAULT_WORKER_LOST_TIMEOUT,
                        Optional.empty()),
                new HubIdentity("fairlead-system", "hub-1", Optional.empty()));
        return thread.start(core, effects -> {});
    }

    private void takeLong() {
        hasBegun.complete(null);
        mayEnd.join();
    }

    private static Supplier<String> meetABug() {
        throw new IllegalStateException("a bug");
    }
}
