package fairlead.manager.core.ledger;

import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.ledger.AttemptRecord.Outcome;
import fairlead.manager.lifecycle.ReconcileInput;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.estimate.RunTimes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records each attempt exactly once. A Workload shows an attempt until it is requeued or loses its finalizer, and those
 * writes wait until the ledger has stored the attempt. So whichever leader comes next finds it in one or the other.
 */
public final class Ledger {

    private final StoredLedger stored;
    private final Consumer<ObjectKey> revisit;
    private final Consumer<Effect> effects;

    /** The admitted Workloads that have not ended, as they were last seen. */
    private final Map<ObjectKey, HubWorkload> running = new HashMap<>();

    private final Map<Attempt, AttemptRecord> unstored = new LinkedHashMap<>();
    private final Set<ObjectKey> waiting = new LinkedHashSet<>();
    private @Nullable Request inFlight;
    private Instant writeBy = Instant.MAX;
    private Instant retryAt = Instant.MIN;
    private Instant trimAt = Instant.MIN;
    private Instant waitUntil = Instant.MAX;
    private int failures;

    /** {@code namespace} is the manager's own. */
    public Ledger(String namespace, Consumer<ObjectKey> revisit, Consumer<Effect> effects) {
        this.stored = new StoredLedger(namespace);
        this.revisit = revisit;
        this.effects = effects;
    }

    public boolean owns(ResourceType type, ObjectKey key) {
        return stored.owns(type, key);
    }

    public void observe(Change change) {
        stored.observe(change);
        if (unstored.values().removeIf(this::isStored)) {
            waitUntil = Instant.MAX;
            release();
        }
        writeBy = unstored.isEmpty() ? Instant.MAX : writeBy;
    }

    /** Takes in a workload and its next step, and returns the part of that step which may be taken now. */
    public Step admit(ReconcileInput input, Step step) {
        HubWorkload workload = input.workload();
        HubWorkload before = running.remove(input.key());
        if (before != null
                && (workload == null || !workload.attempt().equals(before.attempt()))
                && recordOf(before.attempt()).isEmpty()) {
            // Someone has removed the Workload by force.
            record(before, input, outcomeOfStop(before, input));
        }
        if (workload == null || !workload.isOurs()) {
            return step;
        }
        if (workload.isFinished()) {
            boolean isNews = before != null || (workload.hasFinalizer() && !stored.hasFolded(workload.finishedAt()));
            if (isNews) {
                record(workload, input, workload.hasFailed() ? Outcome.FAILED : Outcome.SUCCEEDED);
            }
        } else if (workload.conditions().isTrue(HubWorkload.ADMITTED) && workload.admission() != null) {
            running.put(input.key(), workload);
            if (step.closesAttempt()) {
                record(workload, input, outcomeOfStop(workload, input));
            }
        } else if (step.closesAttempt()
                && outcomeOfStop(workload, input) == Outcome.DELETED
                && workload.attempt().number() > 1) {
            // A job that never ran is left out, so that cancelling a long queue does not push out the history.
            record(workload, input, Outcome.DELETED);
        }
        if (step.closesAttempt()
                && unstored.containsKey(workload.attempt())
                && input.now().isBefore(waitUntil)) {
            waiting.add(input.key());
            return step.withoutClosing();
        }
        return step;
    }

    /** Starts the next write. {@code isCaughtUp} says that every Workload's latest end has been seen. */
    public void write(boolean isCaughtUp, Instant now) {
        if (!now.isBefore(waitUntil)) {
            release();
        }
        if (inFlight != null || now.isBefore(retryAt)) {
            return;
        }
        if (!unstored.isEmpty()
                && (!waiting.isEmpty() || !now.isBefore(writeBy) || unstored.size() >= Thresholds.ATTEMPTS_PER_PAGE)) {
            waitUntil = Collections.min(List.of(waitUntil, now.plus(Timeouts.WAIT_FOR_LEDGER)));
            send(stored.append(unstored.values()));
            return;
        }
        if (isCaughtUp && !now.isBefore(trimAt)) {
            trim(now);
        }
    }

    /** Returns false if the write was not the ledger's. */
    public boolean replied(Request request, Reply reply, Instant now) {
        if (!request.equals(inFlight)) {
            return false;
        }
        inFlight = null;
        boolean isDelete = request.verb() == Request.Verb.DELETE;
        if (reply instanceof Reply.Ok || (isDelete && reply.isNotFound())) {
            failures = 0;
            trimAt = Instant.MIN;
            observe(
                    reply instanceof Reply.Ok ok && !isDelete
                            ? new Change.Stored(request.type(), ok.body())
                            : new Change.Deleted(
                                    request.type(),
                                    request.key(),
                                    Json.text(request.body().at("/preconditions/uid"))));
        } else {
            // Every write names the version that it builds on, so a repeat cannot apply twice.
            retryAt = now.plus(Timeouts.RETRY_WRITE.after(++failures));
            // Waiting would not mend a refusal. The records stay in memory until it is mended.
            waitUntil = reply.forbidsChange() && !unstored.isEmpty() ? now : waitUntil;
        }
        return true;
    }

    /** Copies what a question needs, for any thread to answer it. */
    public LedgerView view(Instant now) {
        List<HubWorkload> unrecorded = running.values().stream()
                .filter(workload -> recordOf(workload.attempt()).isEmpty())
                .toList();
        List<HistoryPage> pages = new ArrayList<>();
        stored.pages().forEach(page -> pages.add(page.only(record -> !unstored.containsKey(record.attempt()))));
        pages.add(new HistoryPage(Long.MAX_VALUE, null, 0, List.copyOf(unstored.values())));
        return new LedgerView(pages, stored.days(), unrecorded, now);
    }

    /** Copies the ended attempts, for any thread to guess from. */
    public RunTimes runTimes() {
        List<AttemptRecord> records = new ArrayList<>(stored.records());
        unstored.values().stream()
                .filter(record -> stored.recordOf(record.attempt()).isEmpty())
                .forEach(records::add);
        return new RunHistory(records);
    }

    private void trim(Instant now) {
        trimAt = now.plus(Timeouts.REPAIR);
        try {
            stored.trim(now).ifPresent(this::send);
        } catch (InvalidInputException damaged) {
            effects.accept(new Effect.Log("The history grows past its bounds. " + damaged.getMessage()));
        }
    }

    private void send(Request request) {
        inFlight = request;
        effects.accept(new Effect.Write(request, null));
    }

    private void record(HubWorkload workload, ReconcileInput input, Outcome outcome) {
        // A pod group that is created again looks like the same job, but its last attempt has still ended in a
        // deletion.
        if (recordOf(workload.attempt())
                .map(AttemptRecord::outcome)
                .filter(known -> known == outcome || (known == Outcome.DELETED && outcome == Outcome.EVICTED))
                .isPresent()) {
            return;
        }
        unstored.put(workload.attempt(), AttemptRecord.of(workload, input.job(), outcome, input.now()));
        writeBy = Collections.min(List.of(writeBy, input.now().plus(Timeouts.LEDGER_DEBOUNCE)));
        if (unstored.size() > Thresholds.MAX_HISTORY_PAGES * Thresholds.ATTEMPTS_PER_PAGE && failures > 0) {
            unstored.remove(unstored.keySet().iterator().next());
        }
    }

    private Optional<AttemptRecord> recordOf(Attempt attempt) {
        return Optional.ofNullable(unstored.get(attempt)).or(() -> stored.recordOf(attempt));
    }

    private boolean isStored(AttemptRecord record) {
        return stored.recordOf(record.attempt())
                .filter(known -> known.outcome() == record.outcome() || known.closed() > record.closed())
                .isPresent();
    }

    private void release() {
        waiting.forEach(revisit);
        waiting.clear();
    }

    /** A job that Fairlead has deactivated, as at its time limit, has failed unless someone activates it again. */
    private static Outcome outcomeOfStop(HubWorkload workload, ReconcileInput input) {
        if (workload.lastEviction().flatMap(Eviction::deactivationCause).isPresent()) {
            return Outcome.FAILED;
        }
        return input.source().liveJob().isPresent()
                        && !input.catalog().isTerminating(input.key().namespace())
                ? Outcome.EVICTED
                : Outcome.DELETED;
    }
}
