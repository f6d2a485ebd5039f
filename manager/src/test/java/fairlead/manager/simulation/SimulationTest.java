package fairlead.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import fairlead.api.kube.Request;
import fairlead.manager.simulation.engine.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * {@code -Dfairlead.seeds=N} runs seeds 1 to N on all cores, and {@code -Dfairlead.seed=S} replays one seed and prints its
 * history.
 */
class SimulationTest {
    private static final int DEFAULT_SEEDS = 300;
    private static final String REPLAY =
            "mvn -q test -pl manager -am -Dtest=SimulationTest -Dsurefire.failIfNoSpecifiedTests=false -Dfairlead.seed=";

    private record Outcome(
            long seed,
            Set<Fault> faults,
            Set<String> evictions,
            boolean carriedWorkOver,
            boolean grewAJob,
            Optional<AssertionError> failure) {}

    @Test
    void keepsItsPromisesUnderFaultsAndThenComesToRest() {
        Long replayed = Long.getLong("fairlead.seed");
        List<Outcome> outcomes = replayed == null
                ? runOnAllCores(Integer.getInteger("fairlead.seeds", DEFAULT_SEEDS))
                : List.of(run(replayed, true));

        List<Outcome> failed = outcomes.stream()
                .filter(outcome -> outcome.failure().isPresent())
                .toList();
        if (!failed.isEmpty()) {
            throw new AssertionError(
                    "%d of %d seeds failed: %s%nReplay one: %s%d"
                            .formatted(
                                    failed.size(),
                                    outcomes.size(),
                                    failed.stream().map(Outcome::seed).toList(),
                                    REPLAY,
                                    failed.get(0).seed()),
                    failed.get(0).failure().orElseThrow());
        }
        if (outcomes.size() >= DEFAULT_SEEDS) {
            assertThat(outcomes).anyMatch(Outcome::carriedWorkOver).anyMatch(Outcome::grewAJob);
            assertThat(outcomes.stream()
                            .flatMap(outcome -> outcome.faults().stream())
                            .distinct())
                    .containsExactlyInAnyOrder(Fault.values());
            assertThat(outcomes.stream()
                            .flatMap(outcome -> outcome.evictions().stream())
                            .distinct())
                    .contains(
                            "Deactivated",
                            "JobSuspended",
                            "JobChanged",
                            "RejectedByWorker",
                            "UnschedulableOnWorker",
                            "CopyLost",
                            "NodeFailures",
                            "ClusterDrained",
                            "WorkerLost",
                            "InClusterQueue",
                            "InCohortReclamation");
        }
    }

    /** Nothing hinders the agents here, so the check of quota excuses no replacement for that. */
    @Test
    @Tag("slow")
    void aDrainedPodIsNotReplacedWhileItTerminates() {
        for (long seed = 1; seed <= 16; seed++) {
            Simulation simulation = new Simulation(seed, Set.of(Fault.NODE_DRAINED), 0);

            assertThatCode(simulation::runWithFaults).as("seed %d", seed).doesNotThrowAnyException();
        }
    }

    @Test
    void theSameSeedGivesTheSameHistory() {
        for (long seed = 1; seed <= 4; seed++) {
            assertThat(history(seed)).isEqualTo(history(seed));
        }
        assertThat(history(1)).isNotEqualTo(history(2));
    }

    @Test
    void aShortJobCostsAtMostTenWritesAndOneDryRun() {
        for (long seed = 1; seed <= 10; seed++) {
            List<Request> writes = new Simulation(seed).writesFor(HubUsers.job("short", 1, 1, 1, 500));

            assertThat(writes)
                    .as("seed %d", seed)
                    .filteredOn(write -> !write.isDryRun())
                    .hasSizeLessThanOrEqualTo(10);
            assertThat(writes).as("seed %d", seed).filteredOn(Request::isDryRun).hasSize(1);
            assertThat(writes).map(Request::toString).contains("create Job ml/short", "delete Job ml/short");
        }
    }

    /** Seeds differ widely in cost, so each thread takes the next seed as soon as it is free. */
    private static List<Outcome> runOnAllCores(int seeds) {
        ExecutorService threads =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        try {
            List<CompletableFuture<Outcome>> runs = LongStream.rangeClosed(1, seeds)
                    .mapToObj(seed -> CompletableFuture.supplyAsync(() -> run(seed, false), threads))
                    .toList();
            return runs.stream().map(CompletableFuture::join).toList();
        } finally {
            threads.shutdownNow();
        }
    }

    private static Outcome run(long seed, boolean printHistory) {
        Simulation simulation = new Simulation(seed);
        Optional<AssertionError> failure = Optional.empty();
        try {
            simulation.runWithFaults();
        } catch (AssertionError | RuntimeException cause) {
            String message = "Seed %d: %s%n  Its history is in %s. Replay it: %s%d"
                    .formatted(seed, cause, save(seed, simulation), REPLAY, seed);
            // Printed at once, so that a long run can be stopped at its first failure.
            System.err.println(message);
            failure = Optional.of(new AssertionError(message, cause));
        }
        if (printHistory) {
            simulation.history().forEach(System.out::println);
        }
        return new Outcome(
                seed,
                simulation.injectedFaults(),
                simulation.evictionReasons(),
                simulation.carriedWorkOver(),
                simulation.grewAJob(),
                failure);
    }

    private static Path save(long seed, Simulation simulation) {
        try {
            Path directory = Files.createDirectories(Path.of("target", "simulation"));
            return Files.write(directory.resolve("seed-" + seed + ".log"), simulation.history())
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> history(long seed) {
        Simulation simulation = new Simulation(seed);
        simulation.runWithFaults();
        return simulation.history();
    }
}
