package fairlead.manager.hub;

import fairlead.api.kube.Change;
import fairlead.api.protocol.HubObject;
import fairlead.api.protocol.Message;
import fairlead.api.review.FollowedObject;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.limits.Thresholds;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.Watch;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Watches the names of the ConfigMaps and Secrets that follow jobs, and reads one when an agent fetches it. A fault here
 * never stops dispatch. Use from one Vert.x context.
 */
public final class FollowableObjects {

    /** Stands for all namespaces. */
    public static final List<String> EVERYWHERE = List.of("");

    private final KubeClient hub;
    private final List<String> namespaces;
    private final Consumer<Event> core;
    private final List<Watch> watches = new ArrayList<>();
    private final Map<Long, Integer> readsBySession = new HashMap<>();
    private String clusterId = "";

    public FollowableObjects(KubeClient hub, List<String> namespaces, Consumer<Event> core) {
        this.hub = hub;
        this.namespaces = namespaces;
        this.core = core;
    }

    /** {@code clusterId} is the identity of the hub's cluster. */
    public void start(String clusterId) {
        this.clusterId = clusterId;
        for (String namespace : namespaces) {
            List<Watch> both = FollowedObject.KINDS.stream()
                    .map(kind -> hub.watchMetadata(
                            ApiPath.of(kind.type).in(namespace).with(FollowedObject.selectors(kind)), this::observe))
                    .toList();
            watches.addAll(both);
            // An operator may have withheld the right to Secrets, and ConfigMaps still follow then.
            Future.any(both.stream().map(Watch::listed).toList())
                    .onSuccess(listed -> core.accept(new Event.FollowablesListed(namespace)));
        }
    }

    /** Whether each watch has listed, or has failed to. */
    public boolean isSettled() {
        return watches.stream()
                .allMatch(
                        watch -> watch.listed().isComplete() || watch.trouble().isPresent());
    }

    /** Replaces the watches' connections, which may have died unnoticed. */
    public void reconnect() {
        watches.forEach(Watch::reconnect);
    }

    public void stop() {
        watches.forEach(Watch::stop);
    }

    public Future<Effect.Send> answer(Effect.Fetch order) {
        return read(order.session(), order.fetch())
                .map(found -> new Effect.Send(
                        order.session(), new Message.Fetched(order.fetch().id(), found)));
    }

    private Future<HubObject> read(long session, Message.Fetch fetch) {
        if (!namespaces.equals(EVERYWHERE)
                && !namespaces.contains(fetch.object().key().namespace())) {
            return Future.succeededFuture(new HubObject.Unchanged());
        }
        if (readsBySession.getOrDefault(session, 0) >= Thresholds.MAX_FETCHES_PER_SESSION) {
            return Future.succeededFuture(new HubObject.Later(""));
        }
        readsBySession.merge(session, 1, Integer::sum);
        return hub.send(fetch.object().readFromHub())
                .onComplete(done ->
                        readsBySession.computeIfPresent(session, (same, reads) -> reads == 1 ? null : reads - 1))
                .map(reply -> HubObject.of(reply, fetch.heldVersion(), clusterId));
    }

    /** Only the name goes on, since kubectl keeps a whole Secret in one of its annotations. */
    private void observe(Change change) {
        FollowedObject.of(change.type(), change.key())
                .ifPresent(object -> core.accept(new Event.Followable(object, change instanceof Change.Stored)));
    }
}
