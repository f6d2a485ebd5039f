package fairlead.manager.core.workers;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who this hub is to its workers. The identity is kept in a ConfigMap, so that a backup has it. The ConfigMap is created
 * only when the first worker reports, so a restore into a fresh installation finds its name free.
 *
 * @param clusterId the UID of kube-system on the cluster that the manager runs on now
 * @param configured the Configuration's {@code multiKueue.origin}
 * @param stored the ConfigMap's metadata, while it exists
 * @param data the ConfigMap's data as last seen. If the ConfigMap is deleted, this is stored again.
 */
public record HubIdentity(
        String namespace,
        String clusterId,
        Optional<String> configured,
        Optional<Meta> stored,
        Map<String, String> data) {
    public static final ResourceType TYPE = ResourceType.CONFIG_MAP;
    public static final String NAME = Names.IDENTITY_CONFIG_MAP;

    private static final String ORIGIN = "origin";
    private static final String CLUSTER_ID = "clusterId";
    private static final String SNAPSHOT = "snapshot";
    private static final String WORKERS = "workers";
    private static final String WORKER_IDS = "workerIds";
    private static final String AWAITED = "awaitedWorkers";

    public HubIdentity(String namespace, String clusterId, Optional<String> configured) {
        this(namespace, clusterId, configured, Optional.empty(), Map.of());
    }

    public HubIdentity after(Change change) {
        if (!change.key().equals(key())) {
            return this;
        }
        Optional<ObjectNode> object =
                change instanceof Change.Stored seen ? Optional.of(seen.object()) : Optional.empty();
        Map<String, String> latest =
                object.map(seen -> Json.strings(seen.path("data"))).orElse(data);
        return new HubIdentity(namespace, clusterId, configured, object.map(Meta::of), latest);
    }

    /** The label value that marks this hub's copies. */
    public String origin() {
        return configured.or(() -> value(ORIGIN)).orElse(clusterId);
    }

    /**
     * An id that differs after each restore. A snapshot of etcd keeps the cluster's UID, so an administrator marks such
     * a restore with any new text under the key {@code snapshot}.
     */
    String hub() {
        return value(SNAPSHOT).map(snapshot -> clusterId + "/" + snapshot).orElse(clusterId);
    }

    /** The workers that may hold copies which the hub's objects do not show, because the objects come from a backup. */
    Set<String> awaited() {
        Set<String> awaited = names(AWAITED);
        if (!value(CLUSTER_ID).equals(Optional.of(hub()))) {
            awaited.addAll(names(WORKERS));
        }
        return awaited;
    }

    /** The workers that have reported to this hub, as far as that is stored. */
    Set<String> workers() {
        return names(WORKERS);
    }

    /** The cluster id behind each worker's name. An entry outlasts a WorkerCluster that is deleted while jobs run. */
    Map<String, String> workerIds() {
        Map<String, String> ids = new TreeMap<>();
        names(WORKER_IDS).stream()
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> ids.put(pair[0], pair[1]));
        return ids;
    }

    /** The write that stores these lists, unless they are stored already. */
    Optional<Request> write(Set<String> workers, Map<String, String> workerIds, Set<String> awaited) {
        ObjectNode wanted = Json.object()
                .put(ORIGIN, origin())
                .put(CLUSTER_ID, hub())
                .put(WORKERS, list(workers.stream()))
                .put(WORKER_IDS, list(workerIds.entrySet().stream().map(id -> id.getKey() + "=" + id.getValue())))
                .put(AWAITED, list(awaited.stream()));
        if (stored.isEmpty()) {
            return workers.isEmpty() && data.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Request.create(TYPE, TYPE.newObject(key()).set("data", wanted)));
        }
        return data.entrySet().containsAll(Json.strings(wanted).entrySet())
                ? Optional.empty()
                : Optional.of(Request.patch(TYPE, stored.get(), Json.object().set("data", wanted)));
    }

    ObjectKey key() {
        return new ObjectKey(namespace, NAME);
    }

    private Optional<String> value(String key) {
        return Optional.ofNullable(data.get(key)).map(String::strip).filter(text -> !text.isEmpty());
    }

    private Set<String> names(String key) {
        return new TreeSet<>(Text.items(value(key).orElse("")));
    }

    private static String list(Stream<String> names) {
        return names.sorted().collect(Collectors.joining(","));
    }
}
