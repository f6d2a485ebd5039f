package fairlead.manager.core.workloads;

import fairlead.api.Backoff;
import fairlead.api.Problem;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.lifecycle.FailingWrites;
import fairlead.manager.lifecycle.step.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The writes for one job that have failed since they last succeeded. */
public final class WriteFailures {
    /** With the backoff between them, this many take about half a minute. */
    public static final int LASTING = 8;
    /** The event is a write too and may have been lost, so it is repeated after this many more failures. */
    private static final int REMINDER = 10;

    private static final Backoff BENCH = new Backoff(Duration.ofMillis(200), Duration.ofMinutes(2));
    private static final Backoff RESTRAINT = new Backoff(Duration.ofMinutes(1), Duration.ofHours(1));

    private static final String FAILING =
            "Fairlead's request to %s keeps failing, and is retried: %s. Check the hub's admission webhooks and policies, and the object's size.";

    /** An admission is told apart from other writes to the same status, which may well succeed. */
    private record Id(String request, boolean admits) {
        static Id of(Request request) {
            return new Id(
                    request.toString(), request.body().at("/status/admission").isObject());
        }
    }

    private record Failure(int count, String error) {}

    private final Map<Id, Failure> failures = new HashMap<>();
    private Instant benchedUntil = Instant.MIN;
    private Instant restrainedUntil = Instant.MIN;
    private int evictionsInVain;

    /** Returns what the job's owner should be told now: of a refusal at once, and of anything else once it lasts. */
    Optional<Problem> failed(Request request, Reply reply) {
        // A patch that was decided on an outdated version is overtaken by the next one.
        if (reply.isConflict() && request.verb() != Request.Verb.CREATE) {
            return Optional.empty();
        }
        Failure before = failures.getOrDefault(Id.of(request), new Failure(0, ""));
        String error = reply instanceof Reply.Ok ? "the hub accepts it, and stores no change" : reply.error();
        Failure failure = new Failure(before.count() + 1, error);
        failures.put(Id.of(request), failure);
        if (isRefusal(reply)) {
            String text = "The hub refuses Fairlead's request to %s, which it will retry: %s";
            return Optional.of(new Problem("WriteRefused", text.formatted(request, error)))
                    .filter(any -> !error.equals(before.error()));
        }
        return lasting(Stream.of(Id.of(request))).filter(any -> (failure.count() - LASTING) % REMINDER == 0);
    }

    void succeeded(Request request) {
        failures.remove(Id.of(request));
    }

    /**
     * Forgets the failures of writes that are no longer wanted. Those of an admission count until one is stored. Returns
     * whether the last failure has just been forgotten.
     */
    boolean keepOnly(Step step, boolean awaitsAdmission) {
        return failures.keySet()
                        .removeIf(id ->
                                id.admits() ? !awaitsAdmission : idsOf(step).noneMatch(id::equals))
                && failures.isEmpty();
    }

    /** Starts the time for which the job leaves its quota to others. Returns why, if its admission keeps failing. */
    Optional<Problem> bench(boolean hasEvicted, Instant now) {
        if (hasEvicted) {
            restrainedUntil = now.plus(RESTRAINT.after(++evictionsInVain));
        }
        benchedUntil = now.plus(BENCH.after(
                admissions().map(failures::get).mapToInt(Failure::count).sum()));
        return lasting(admissions());
    }

    boolean isBenched(Instant now) {
        return now.isBefore(benchedUntil);
    }

    /** Whether the job evicts nobody for now, since it could not be admitted after the last time that it did. */
    boolean isRestrained(Instant now) {
        return now.isBefore(restrainedUntil);
    }

    boolean anyLasts() {
        return !failures.isEmpty() && lasting(failures.keySet().stream()).isPresent();
    }

    /** A lasting failure of one of the step's writes, or of the admission for which the job is benched. */
    Optional<Problem> lastingIn(Step step, Instant now) {
        return failures.isEmpty()
                ? Optional.empty()
                : lasting(Stream.concat(idsOf(step), admissions().filter(id -> isBenched(now))));
    }

    private Optional<Problem> lasting(Stream<Id> among) {
        return among.flatMap(id -> Stream.ofNullable(failures.get(id))
                        .filter(failure -> failure.count() >= LASTING)
                        .map(failure -> keepsFailing(id.request(), failure.error())))
                .findFirst();
    }

    public static Problem keepsFailing(String request, String error) {
        return new Problem(FailingWrites.REASON, FAILING.formatted(request, error));
    }

    private Stream<Id> admissions() {
        return failures.keySet().stream().filter(Id::admits);
    }

    private static Stream<Id> idsOf(Step step) {
        return Step.writesOf(step).stream().map(write -> Id.of(write.request()));
    }

    /** A 404 is as a rule a deletion that the watch has yet to show, and a 409 or a 429 passes by itself. */
    static boolean isRefusal(Reply reply) {
        return reply instanceof Reply.Refused refused && !Set.of(404, 409, 429).contains(refused.code());
    }
}
