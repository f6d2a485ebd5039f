package fairlead.agent.core.copy;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Names;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The finalizer that keeps a copy, and so its result, from being deleted before the hub has stored that result. It is
 * added only to kinds that the agent may patch, since nobody else would remove it.
 */
public final class ResultFinalizer {

    private final CopyTracker copy;
    private final Predicate<ResourceType> mayPatch;

    private boolean wasAdded;
    private @Nullable Instant deletedSince;

    public ResultFinalizer(CopyTracker copy, Predicate<ResourceType> mayPatch) {
        this.copy = copy;
        this.mayPatch = mayPatch;
    }

    /** Adds the finalizer to a copy that is about to be created, which costs no write. */
    public void addTo(ResourceType type, ObjectNode stamped) {
        if (mayPatch.test(type)) {
            stamped.withArray("/metadata/finalizers").add(Names.RESULT_FINALIZER);
            wasAdded = true;
        }
    }

    /** For a copy without a result: adds a missing finalizer, or removes it from a copy that someone has deleted. */
    public Optional<Exchange> guard(Instant now) {
        Copy seen = copy.latest().orElse(null);
        if (seen == null) {
            return Optional.empty();
        }

        if (seen.meta().deleting()) {
            // The pods run on while the finalizer holds the copy, so the wait is limited.
            deletedSince = Objects.requireNonNullElse(deletedSince, now);
            return now.isBefore(deletedSince.plus(Timeouts.HOLD_DELETED_COPY)) ? Optional.empty() : removeFrom(seen);
        }
        return seen.hasResultFinalizer()
                        || wasAdded
                        || !mayPatch.test(seen.kind().type())
                ? Optional.empty()
                : Optional.of(addLate(seen));
    }

    public Optional<Exchange> removeFrom(Copy seen) {
        if (!seen.hasResultFinalizer()) {
            return Optional.empty();
        }
        return Optional.of(new Exchange(
                seen.patch(seen.meta().removeFinalizerPatch(Names.RESULT_FINALIZER)), (reply, now) -> {
                    if (reply instanceof Reply.Ok
                            && seen.meta().deleting()
                            && seen.meta().finalizers().size() == 1) {
                        copy.deleted(seen.meta().uid());
                        return true;
                    }
                    return copy.changed(seen, reply, now);
                }));
    }

    /** Adds the finalizer to a copy that was created without it, but only once, in case a policy keeps stripping it. */
    private Exchange addLate(Copy seen) {
        return new Exchange(seen.patch(seen.meta().addFinalizerPatch(Names.RESULT_FINALIZER)), (reply, now) -> {
            wasAdded = reply instanceof Reply.Ok || (reply.isDenial() && !reply.isConflict());
            return copy.changed(seen, reply, now) || wasAdded;
        });
    }
}
