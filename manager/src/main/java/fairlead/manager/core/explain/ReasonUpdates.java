package fairlead.manager.core.explain;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides when a waiting workload is told why it waits. A workload that joins the queue is told at once. After that its
 * reason is brought up to date in turn with all others, since one pod that ends changes the figures in every reason, and
 * writing them all would leave the hub no time to start jobs.
 */
public final class ReasonUpdates {
    private static final int LOOKS_PER_TICK = 50;
    private static final int CHANGES_PER_TICK = 10;
    private static final int MAX_WRITES_IN_FLIGHT = 8;

    private final Scheduler scheduler;
    private final WorkloadCache entries;

    /** All that wait for quota, the one whose turn is next first. */
    private final Set<ObjectKey> waiting = new LinkedHashSet<>();
    /** Those that the scheduler is to be asked about, until it has an answer. */
    private final Set<ObjectKey> unanswered = new LinkedHashSet<>();
    /** Those whose reason is to be stored even if only its figures differ. */
    private final Set<ObjectKey> inTurn = new HashSet<>();

    private final Set<ObjectKey> writing = new HashSet<>();
    private final Set<ObjectKey> heldBack = new LinkedHashSet<>();
    private Set<ObjectKey> earmarked = Set.of();
    private long lastRound;
    private int looksLeft;

    public ReasonUpdates(Scheduler scheduler, WorkloadCache entries) {
        this.scheduler = scheduler;
        this.entries = entries;
    }

    public void claimChanged(ObjectKey key, Claim claim) {
        if (claim instanceof Claim.Pending) {
            // One that was waiting already has been edited, and its stored figures are those of another job.
            if (!waiting.add(key)) {
                inTurn.add(key);
            }
            unanswered.add(key);
        } else {
            forget(key);
        }
    }

    /** The scheduler has answered unasked. */
    public void answered(ObjectKey key, Placement placement) {
        if (placement instanceof Placement.Dispatch) {
            forget(key);
        } else if (waiting.contains(key)) {
            inTurn.add(key);
        }
    }

    /** Call after the scheduler. Adds to those that are due the ones that have got another reason. */
    public void update(Set<ObjectKey> due, boolean ticked) {
        for (ObjectKey key : due) {
            // Always asked again: a reason that is yet to be written is kept fresh, and a stored one may be outdated.
            if (waiting.contains(key) && !writing.contains(key)) {
                if (unanswered.add(key) && !entries.get(key).hasUnstoredReason()) {
                    inTurn.remove(key);
                }
            }
        }
        if (ticked) {
            takeTurns();
        }
        unanswered.removeIf(key -> scheduler
                .whyWaits(key)
                .map(why -> {
                    if (entries.get(key).explain(why, inTurn.contains(key))) {
                        due.add(key);
                    }
                    return true;
                })
                .orElse(false));
    }

    /** Whether a waiting workload may write now. If not, it is due again when there is room. */
    public boolean mayWrite(ObjectKey key) {
        if (writing.size() >= MAX_WRITES_IN_FLIGHT) {
            heldBack.add(key);
            return false;
        }
        heldBack.remove(key);
        return writing.add(key);
    }

    public void replied(ObjectKey key) {
        writing.remove(key);
    }

    /** Call before taking those that are due. */
    public void releaseHeldBack() {
        List<ObjectKey> next =
                heldBack.stream().limit(MAX_WRITES_IN_FLIGHT - writing.size()).toList();
        next.forEach(heldBack::remove);
        next.forEach(entries::touch);
    }

    private void takeTurns() {
        if (scheduler.cycles() != lastRound) {
            lastRound = scheduler.cycles();
            looksLeft = waiting.size();
            // These are few, and to get or lose an earmark is news.
            Set<ObjectKey> before = earmarked;
            earmarked = scheduler.nominated();
            Stream.concat(before.stream(), earmarked.stream())
                    .filter(waiting::contains)
                    .forEach(this::giveTurn);
        }
        int changes = 0;
        for (int looks = 0;
                looks < LOOKS_PER_TICK && changes < CHANGES_PER_TICK && looksLeft > 0 && !waiting.isEmpty();
                looks++) {
            looksLeft--;
            ObjectKey key = waiting.iterator().next();
            waiting.remove(key);
            waiting.add(key);
            changes += giveTurn(key) ? 1 : 0;
        }
    }

    /** Returns whether that makes for a write that would not have been made. */
    private boolean giveTurn(ObjectKey key) {
        HubWorkload stored = entries.get(key).workload();
        if (stored == null
                || scheduler.whyWaits(key).filter(stored.storedWait()::equals).isPresent()) {
            return false;
        }
        unanswered.add(key);
        return inTurn.add(key) && !entries.get(key).hasUnstoredReason();
    }

    private void forget(ObjectKey key) {
        waiting.remove(key);
        unanswered.remove(key);
        inTurn.remove(key);
    }
}
