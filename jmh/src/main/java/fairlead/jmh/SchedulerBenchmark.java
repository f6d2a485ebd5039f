package fairlead.jmh;

import fairlead.e2e.bench.scale.SimulatedCluster;
import fairlead.manager.scheduler.Pricing;
import fairlead.manager.scheduler.Rules;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The scheduler on 100 clusters with 50,000 nodes and 50,000 waiting jobs. An operation is one round; the figure to read
 * is {@code dispatches}, which counts only decisions that start a job.
 */
@State(Scope.Thread)
@Fork(
        value = 1,
        jvmArgs = {"-XX:+UseSerialGC", "-Xms1g", "-Xmx1g"})
@Warmup(iterations = 4, time = 3)
@Measurement(iterations = 5, time = 3)
public class SchedulerBenchmark {
    private static final long SEED = 1;
    /** The scheduler's clock moves as if jobs ended at the rate aimed for. */
    private static final Duration PER_END = Duration.ofNanos(100_000);

    @Param({"cohorts", "fairSharing", "preemption"})
    public String policy = "";

    /** A round takes up all that has happened since the last, so this grows with the load. */
    @Param({"1", "100", "1000"})
    public int endsPerRound;

    private @Nullable BusyFleet fleet;

    @State(Scope.Thread)
    @AuxCounters
    public static class Decisions {
        public long dispatches;
    }

    @Setup(Level.Trial)
    public void fill() {
        Rules rules = switch (policy) {
            case "cohorts", "preemption" -> Rules.DEFAULT;
            case "fairSharing" -> new Rules(List.of(Rules.Strategy.values()), Pricing.PLAIN, false);
            default ->
                throw new IllegalArgumentException(
                        "policy is %s. Use cohorts, fairSharing or preemption.".formatted(policy));
        };
        fleet = new BusyFleet(
                SimulatedCluster.fleet(100, 50_000, SEED), 50_000, rules, policy.equals("preemption"), SEED);
        System.out.println(fleet.describe());
    }

    @Benchmark
    public void rounds(Decisions decisions) {
        decisions.dispatches +=
                Objects.requireNonNull(fleet).turnOver(endsPerRound, PER_END.multipliedBy(endsPerRound));
    }
}
