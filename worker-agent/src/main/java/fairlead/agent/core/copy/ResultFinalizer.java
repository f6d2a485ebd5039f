package fairlead.agent.core.copy;

import fairlead.agent.core.attempt.CopyCreation;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The finalizer that keeps a copy, and so its result, from being deleted before the hub has stored that result. It is
 * only ever put on a kind that the agent may patch, since nobody else would take it off.
 */
public final class ResultFinalizer {
    /** How long a copy that was deleted before its end waits for the manager, which may want its last status. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final CopyTracker copy;
    private final Predicate<ResourceType> mayPatch;

    private boolean wasAdded;
    private @Nullable Instant deletedSince;

    public ResultFinalizer(CopyTracker copy, Predicate<ResourceType> mayPatch) {
        this.copy = copy;
        this.mayPatch = mayPatch;
    }

    /** Puts it on a copy that is about to be created, which costs no write. */
    public void addTo(ResourceType type, ObjectNode stamped) {
        if (mayPatch.test(type)) {
            stamped.withArray("/metadata/finalizers").add(Names.RESULT_FINALIZER);
            wasAdded = true;
        }
    }

    /** For an attempt that is not being removed. */
    public Optional<Exchange> next(boolean resultIsStored, Instant now) {
        Copy seen = copy.latest().orElse(null);
        if (seen == null) {
            return Optional.empty();
        }
        if (copy.ended().isPresent()) {
            return resultIsStored ? removeFrom(seen) : Optional.empty();
        }
        if (seen.meta().deleting()) {
            // While the finalizer holds the copy, its pods run on.
            deletedSince = Objects.requireNonNullElse(deletedSince, now);
            return now.isBefore(deletedSince.plus(PATIENCE)) ? Optional.empty() : removeFrom(seen);
        }
        return seen.isHeld() || wasAdded || !mayPatch.test(seen.kind().type())
                ? Optional.empty()
                : Optional.of(addLate(seen));
    }

    public Optional<Exchange> removeFrom(Copy seen) {
        if (!seen.isHeld()) {
            return Optional.empty();
        }
        List<String> others = seen.meta().finalizers().stream()
                .filter(finalizer -> !finalizer.equals(Names.RESULT_FINALIZER))
                .toList();
        return Optional.of(new Exchange(patch(seen, others), (reply, now) -> {
            if (reply instanceof Reply.Ok && seen.meta().deleting() && others.isEmpty()) {
                copy.deleted(seen.meta().uid());
                return true;
            }
            return copy.changed(seen, reply, now);
        }));
    }

    /** For a copy that an earlier release made. It is added once, so that a policy which strips it starts no fight. */
    private Exchange addLate(Copy seen) {
        List<String> finalizers = Stream.concat(seen.meta().finalizers().stream(), Stream.of(Names.RESULT_FINALIZER))
                .toList();
        return new Exchange(patch(seen, finalizers), (reply, now) -> {
            wasAdded = reply instanceof Reply.Ok || (CopyCreation.isDenial(reply) && !reply.isConflict());
            return copy.changed(seen, reply, now) || wasAdded;
        });
    }

    private static Request patch(Copy seen, List<String> finalizers) {
        ObjectNode patch = Json.object();
        finalizers.forEach(patch.withArray("/metadata/finalizers")::add);
        return Request.patch(seen.kind().type(), seen.meta(), patch);
    }
}
