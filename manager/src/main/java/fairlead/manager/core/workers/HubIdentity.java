package fairlead.manager.core.workers;

import fairlead.api.Json;
import fairlead.api.Names;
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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who this hub is to its workers. It is kept in a ConfigMap, so that a backup has it. The ConfigMap is made only when the
 * first worker reports, so a restore into a fresh installation finds its name free.
 *
 * @param clusterId the UID of kube-system on the cluster that the manager runs on now
 * @param configured the Configuration's {@code multiKueue.origin}
 * @param stored the ConfigMap as last seen. Its data outlasts its deletion, and is then stored again.
 */
public record HubIdentity(
        String namespace,
        String clusterId,
        Optional<String> configured,
        Optional<Meta> stored,
        Map<String, String> data) {
    public static final ResourceType TYPE = new ResourceType("", "v1", "configmaps", "ConfigMap");
    public static final String NAME = Names.IDENTITY_CONFIG_MAP;

    private static final String ORIGIN = "origin";
    private static final String CLUSTER_ID = "clusterId";
    private static final String SNAPSHOT = "snapshot";
    private static final String WORKERS = "workers";
    private static final String WORKER_IDS = "workerIds";
    private static final String AWAITED = "awaitedWorkers";
    private static final Pattern SEPARATOR = Pattern.compile("[,\\s]+");

    public HubIdentity(String namespace, String clusterId, Optional<String> configured) {
        this(namespace, clusterId, configured, Optional.empty(), Map.of());
    }

    public HubIdentity after(Change change) {
        if (!change.key().equals(key())) {
            return this;
        }
        return change instanceof Change.Stored seen
                ? new HubIdentity(
                        namespace,
                        clusterId,
                        configured,
                        Optional.of(Meta.of(seen.object())),
                        Json.strings(seen.object().path("data")))
                : new HubIdentity(namespace, clusterId, configured, Optional.empty(), data);
    }

    /** For a reader that has a watch of its own. */
    public HubIdentity unread() {
        return new HubIdentity(namespace, clusterId, configured);
    }

    /** The label value that marks this hub's copies. */
    public String origin() {
        return configured
                .or(() -> Optional.of(value(ORIGIN)).filter(origin -> !origin.isEmpty()))
                .orElse(clusterId);
    }

    /**
     * Differs after each restore. A snapshot of etcd keeps the cluster's UID, so an administrator marks that restore with
     * any new text under the key {@code snapshot}.
     */
    String hub() {
        return value(SNAPSHOT).isEmpty() ? clusterId : clusterId + "/" + value(SNAPSHOT);
    }

    /** The workers that may hold copies which the hub's objects do not show, since those come from a backup. */
    Set<String> awaited() {
        Set<String> awaited = names(AWAITED);
        if (!value(CLUSTER_ID).equals(hub())) {
            awaited.addAll(names(WORKERS));
        }
        return awaited;
    }

    /** The workers that have reported to this hub, as far as that is stored. */
    Set<String> workers() {
        return names(WORKERS);
    }

    /** Which cluster each worker's name stands for. It outlasts a WorkerCluster that is deleted under its jobs. */
    Map<String, String> workerIds() {
        Map<String, String> ids = new TreeMap<>();
        names(WORKER_IDS).stream()
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> ids.put(pair[0], pair[1]));
        return ids;
    }

    /** The write that stores these lists, unless they are stored. */
    Optional<Request> write(Set<String> workers, Map<String, String> workerIds, Set<String> awaited) {
        Set<String> pairs = workerIds.entrySet().stream()
                .map(id -> id.getKey() + "=" + id.getValue())
                .collect(Collectors.toSet());
        Map<String, String> wanted = Map.of(
                ORIGIN,
                origin(),
                CLUSTER_ID,
                hub(),
                WORKERS,
                list(workers),
                WORKER_IDS,
                list(pairs),
                AWAITED,
                list(awaited));
        if (stored.isEmpty()) {
            return workers.isEmpty() && data.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Request.create(TYPE, TYPE.newObject(key()).set("data", Json.tree(wanted))));
        }
        ObjectNode patch = Json.object().set("data", Json.tree(wanted));
        return data.entrySet().containsAll(wanted.entrySet())
                ? Optional.empty()
                : Optional.of(Request.patch(TYPE, stored.get(), patch));
    }

    ObjectKey key() {
        return new ObjectKey(namespace, NAME);
    }

    private String value(String key) {
        return data.getOrDefault(key, "").strip();
    }

    private Set<String> names(String key) {
        return SEPARATOR
                .splitAsStream(value(key))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String list(Set<String> names) {
        return String.join(",", new TreeSet<>(names));
    }
}
