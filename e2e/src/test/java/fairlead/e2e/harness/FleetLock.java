package fairlead.e2e.harness;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/**
 * Decides which end-to-end tests run together. JUnit starts every test on a thread of its own, and each waits here.
 *
 * <p>The shared tests run first and the exclusive tests after them. A read-write lock would mix the two, and the fleet
 * would have to drain before every exclusive test.
 */
final class FleetLock {
    /** With more tests than this on two cores, the manager renews its Lease late and stops writing. */
    static final int MAX_SHARED = 8;

    /** How many of the shared tests may be {@link Heavy}: one for each core of a small machine. */
    static final int MAX_HEAVY = 2;

    static final FleetLock ON_THE_MACHINE = new FleetLock();

    private static final Path LOG = Build.current().root().resolve("e2e/target/test-times.log");

    static {
        Disk.delete(LOG);
    }

    /** How a test holds the lock. */
    enum Mode {
        SHARED,
        LONG_WAIT,
        HEAVY,
        WHOLE_FLEET,
        OWN_CLUSTERS,
        WHOLE_MACHINE;

        boolean isShared() {
            return this == SHARED || this == LONG_WAIT || this == HEAVY;
        }

        boolean mayStart(List<Mode> running, List<Mode> waiting) {
            boolean sharedRemain =
                    Stream.concat(running.stream(), waiting.stream()).anyMatch(Mode::isShared);
            boolean fleetTaken = running.contains(WHOLE_FLEET) || running.contains(WHOLE_MACHINE);
            boolean slotFree =
                    !fleetTaken && running.stream().filter(Mode::isShared).count() < MAX_SHARED;
            boolean heavySlotFree = Collections.frequency(running, HEAVY) < MAX_HEAVY;
            // The longest tests get a free slot first, so that none of them is left to run alone at the end.
            boolean longerTestWaits = waiting.contains(LONG_WAIT) || (waiting.contains(HEAVY) && heavySlotFree);
            return switch (this) {
                case SHARED -> slotFree && !longerTestWaits;
                case LONG_WAIT -> slotFree;
                case HEAVY -> slotFree && heavySlotFree;
                case WHOLE_FLEET -> !sharedRemain && !fleetTaken;
                case OWN_CLUSTERS -> !sharedRemain && !running.contains(WHOLE_MACHINE);
                case WHOLE_MACHINE -> running.isEmpty() && waiting.stream().allMatch(this::equals);
            };
        }
    }

    private final List<Mode> running = new ArrayList<>();
    private final List<Mode> waiting = new ArrayList<>();

    /**
     * Waits for the lock, and holds it until the test or class of the context has been cleaned up.
     *
     * @param whileQueued runs after the test has joined the queue. Starting the fleet here gives all other tests the
     *     time to join too, so that the order of the threads does not decide which test runs first.
     */
    void acquire(Mode mode, ExtensionContext context, Runnable whileQueued) throws InterruptedException {
        enqueue(mode);
        try {
            whileQueued.run();
            awaitStart(mode);
        } catch (InterruptedException | RuntimeException | Error e) {
            leave(waiting, mode);
            throw e;
        }
        Instant start = Instant.now();
        AutoCloseable release = () -> {
            leave(running, mode);
            log(start, mode, context);
        };
        context.getStore(Namespace.create(this)).put(mode, release);
    }

    private synchronized void enqueue(Mode mode) {
        waiting.add(mode);
    }

    private synchronized void awaitStart(Mode mode) throws InterruptedException {
        while (!mode.mayStart(running, waiting)) {
            wait();
        }
        running.add(mode);
        leave(waiting, mode);
    }

    private synchronized void leave(List<Mode> tests, Mode mode) {
        tests.remove(mode);
        notifyAll();
    }

    /** Logs how long the test ran. The times in Maven's reports also count its wait for this lock. */
    private static void log(Instant start, Mode mode, ExtensionContext context) throws IOException {
        String line = "%s %3d s %-13s %s %s%n"
                .formatted(
                        start.truncatedTo(ChronoUnit.SECONDS),
                        Duration.between(start, Instant.now()).toSeconds(),
                        mode,
                        context.getRequiredTestClass().getSimpleName(),
                        context.getTestMethod().map(Method::getName).orElse(""));
        Files.writeString(LOG, line, CREATE, APPEND);
    }
}
