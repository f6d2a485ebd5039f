package fairlead.runtime.kube;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import io.vertx.core.Future;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** A collection that is listed and then watched, with the means to show that its listener has missed nothing. */
public interface Watched {
    ResourceType type();

    /** Completes once the listener has been given every object of the first list. */
    Future<Void> listed();

    /** The objects that the listener knows of. */
    Set<ObjectKey> keys();

    /**
     * Completes once the listener has been given every change that was stored before this call. That is certain at the end
     * of a list which began later, and at an event for a later write, since a watch brings its events in order.
     *
     * @param isLaterWrite must hold only for a version of an object that was written after this call
     */
    Future<Void> caughtUp(Predicate<JsonNode> isLaterWrite);

    /**
     * Watches anew from the same version, since the connection may have died unnoticed. It cuts a backoff short, and leaves
     * a list alone.
     */
    void reconnect();

    /** Lists again from the first page. The listener is given only what has changed. */
    void relist();
}
