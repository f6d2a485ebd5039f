package fairlead.manager.core.status;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workloads.WriteFailures;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides when the statuses of queues and clusters are written. */
public final class StatusWriteLimiter {
    private final WriteFailures failures = new WriteFailures(Thresholds.STATUS_WRITES_PER_REMINDER);
    private Map<String, Instant> staleSince = Map.of();
    private final Map<String, Instant> busyUntil = new HashMap<>();

    static String id(ResourceType type, ObjectKey key) {
        return type.kind() + " " + key;
    }

    /** Begins the writes that are due: the urgent or debounced statuses, and the other requests. */
    public List<Request> due(List<DesiredStatus> statuses, List<Request> others, Instant now) {
        forgetSettled(now);
        List<Request> wanted = new ArrayList<>(others);
        Map<String, Instant> stale = new HashMap<>();
        for (DesiredStatus status : statuses) {
            if (status.differs() && !busyUntil.containsKey(status.id())) {
                Instant since = staleSince.getOrDefault(status.id(), now);
                if (status.isUrgent() || !now.isBefore(since.plus(Timeouts.STATUS_COUNTS_DEBOUNCE))) {
                    wanted.add(status.write());
                } else {
                    stale.put(status.id(), since);
                }
            }
        }
        staleSince = stale;
        return begin(wanted, now);
    }

    /** Returns the requests whose objects have no other write under way, and marks those objects as busy. */
    public List<Request> begin(List<Request> wanted, Instant now) {
        forgetSettled(now);
        List<Request> begun = new ArrayList<>(wanted);
        begun.removeIf(request -> busyUntil.putIfAbsent(id(request.type(), request.key()), Instant.MAX) != null);
        return begun;
    }

    /** Returns a warning for the object if its writes have now failed for long. */
    public Optional<Problem> replied(Request request, Reply reply, Instant now) {
        String id = id(request.type(), request.key());
        if (!busyUntil.containsKey(id)) {
            return Optional.empty();
        }
        busyUntil.put(id, now.plus(Timeouts.STATUS_WRITE_SETTLES));
        if (reply instanceof Reply.Ok || reply.isNotFound() || reply.isConflict()) {
            failures.succeeded(request);
            return Optional.empty();
        }
        return failures.failed(request, reply);
    }

    private void forgetSettled(Instant now) {
        busyUntil.values().removeIf(until -> !now.isBefore(until));
    }
}
