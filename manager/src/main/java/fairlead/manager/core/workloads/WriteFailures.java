package fairlead.manager.core.workloads;

import fairlead.api.Problem;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.limits.Thresholds;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Counts how often each write to the hub has failed since it last succeeded, and words the report of that. */
public final class WriteFailures {
    /** An admission is counted apart from other writes to the same status, since those may well succeed. */
    private record Id(String request, boolean admits) {
        static Id of(Request request) {
            return new Id(
                    request.toString(), request.body().at("/status/admission").isObject());
        }
    }

    private record Failure(int count, String error, boolean isNotFound) {}

    private final Map<Id, Failure> failures = new HashMap<>();
    private final int failuresPerReminder;

    public WriteFailures(int failuresPerReminder) {
        this.failuresPerReminder = failuresPerReminder;
    }

    /** Counts a failure. Returns a report when the failure begins to last, and again at each reminder. */
    public Optional<Problem> failed(Request request, Reply reply) {
        // A patch that was decided on an outdated version is simply overtaken by the next patch.
        if (reply.isConflict() && request.verb() != Request.Verb.CREATE) {
            return Optional.empty();
        }
        String error = reply instanceof Reply.Ok ? "the hub accepts it, and stores no change" : reply.error();
        Id id = Id.of(request);
        int count = failures.merge(
                        id,
                        new Failure(1, error, reply.isNotFound()),
                        (before, first) -> new Failure(before.count() + 1, error, first.isNotFound()))
                .count();
        return lasting(Stream.of(id))
                .filter(any -> (count - Thresholds.LASTING_WRITE_FAILURES) % failuresPerReminder == 0);
    }

    public void succeeded(Request request) {
        failures.remove(Id.of(request));
    }

    /** A 404 is usually a deletion that the watch has yet to show, and a 409 or a 429 passes by itself. */
    static boolean isRefusal(Reply reply) {
        return reply instanceof Reply.Refused refused && !Set.of(404, 409, 429).contains(refused.code());
    }

    /** The report of a refusal, unless the last failure that was counted for the request had the same error. */
    Optional<Problem> newRefusal(Request request, Reply reply) {
        Failure last = failures.get(Id.of(request));
        String text = "The hub refuses Fairlead's request to %s, which it will retry: %s";
        return isRefusal(reply) && (last == null || !last.error().equals(reply.error()))
                ? Optional.of(new Problem("WriteRefused", text.formatted(request, reply.error())))
                : Optional.empty();
    }

    /**
     * Forgets the failures of writes that the step no longer wants. Failed admissions count until an admission is
     * stored. Returns whether the last failure has just been forgotten.
     */
    boolean retainOnly(Step step, boolean awaitsAdmission) {
        return failures.keySet()
                        .removeIf(id ->
                                id.admits() ? !awaitsAdmission : idsOf(step).noneMatch(id::equals))
                && failures.isEmpty();
    }

    boolean anyLasts() {
        return !failures.isEmpty() && lasting(failures.keySet().stream()).isPresent();
    }

    /** A write to an object that has gone does not count, since all goes on as usual once the watch shows the deletion. */
    boolean anyBlocksTheWorkload() {
        return !failures.isEmpty()
                && lasting(failures.entrySet().stream()
                                .filter(failure -> !failure.getValue().isNotFound())
                                .map(Map.Entry::getKey))
                        .isPresent();
    }

    Optional<Problem> lastingIn(Step step) {
        return failures.isEmpty() ? Optional.empty() : lasting(idsOf(step));
    }

    Optional<Problem> lastingAdmission() {
        return lasting(admissions());
    }

    int ofAdmissions() {
        return admissions().map(failures::get).mapToInt(Failure::count).sum();
    }

    private Optional<Problem> lasting(Stream<Id> among) {
        String text =
                "Fairlead's request to %s keeps failing, and is retried: %s. Check the hub's admission webhooks and policies, and the object's size.";
        return among.flatMap(id -> Stream.ofNullable(failures.get(id))
                        .filter(failure -> failure.count() >= Thresholds.LASTING_WRITE_FAILURES)
                        .map(failure ->
                                Eviction.Reason.WRITE_FAILING.because(text.formatted(id.request(), failure.error()))))
                .findFirst();
    }

    private Stream<Id> admissions() {
        return failures.keySet().stream().filter(Id::admits);
    }

    private static Stream<Id> idsOf(Step step) {
        return step.writes().stream().map(write -> Id.of(write.request()));
    }
}
