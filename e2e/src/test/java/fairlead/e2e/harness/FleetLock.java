package fairlead.e2e.harness;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import java.io.IOException;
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
 * Decides which tests run together. JUnit starts them all at once, and each waits here. A read-write lock would do,
 * were it not for the order: every exclusive test between two shared ones would leave the fleet to drain.
 */
final class FleetLock {
    /** More would only queue for the cores, until a Lease is renewed late. */
    static final int SHARING_AT_ONCE = 8;

    static final FleetLock ON_THE_MACHINE = new FleetLock();

    private static final Path LOG = Build.current().root().resolve("e2e/target/turns.log");

    static {
        Disk.delete(LOG);
    }

    enum Need {
        PART_OF_THE_FLEET,
        PART_FOR_LONG,
        WHOLE_FLEET,
        OWN_CLUSTERS,
        WHOLE_MACHINE;

        boolean shares() {
            return this == PART_OF_THE_FLEET || this == PART_FOR_LONG;
        }

        boolean mayStart(List<Need> running, List<Need> waiting) {
            boolean sharing = Stream.concat(running.stream(), waiting.stream()).anyMatch(Need::shares);
            boolean fleetTaken = running.contains(WHOLE_FLEET) || running.contains(WHOLE_MACHINE);
            return switch (this) {
                case PART_OF_THE_FLEET -> !fleetTaken && Collections.frequency(running, this) < SHARING_AT_ONCE;
                case PART_FOR_LONG -> !fleetTaken;
                case WHOLE_FLEET -> !sharing && !fleetTaken;
                case OWN_CLUSTERS -> !sharing && !running.contains(WHOLE_MACHINE);
                case WHOLE_MACHINE -> running.isEmpty() && waiting.stream().allMatch(this::equals);
            };
        }
    }

    private final List<Need> running = new ArrayList<>();
    private final List<Need> waiting = new ArrayList<>();

    /** Waits for a turn, which lasts until that test or class has been cleaned up after. */
    synchronized void take(Need need, ExtensionContext context) throws InterruptedException {
        waiting.add(need);
        try {
            while (!need.mayStart(running, waiting)) {
                wait();
            }
        } finally {
            waiting.remove(need);
            notifyAll();
        }
        running.add(need);
        Instant start = Instant.now();
        AutoCloseable end = () -> {
            giveBack(need);
            log(start, need, context);
        };
        context.getStore(Namespace.create(this)).put(need, end);
    }

    private synchronized void giveBack(Need need) {
        running.remove(need);
        notifyAll();
    }

    /** The times in the test reports include the wait for a turn. These do not. */
    private static void log(Instant start, Need need, ExtensionContext context) throws IOException {
        String line = "%s %3d s %-17s %s %s%n"
                .formatted(
                        start.truncatedTo(ChronoUnit.SECONDS),
                        Duration.between(start, Instant.now()).toSeconds(),
                        need,
                        context.getRequiredTestClass().getSimpleName(),
                        context.getTestMethod().map(method -> method.getName()).orElse(""));
        Files.writeString(LOG, line, CREATE, APPEND);
    }
}
