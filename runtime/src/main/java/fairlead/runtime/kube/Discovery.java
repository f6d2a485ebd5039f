package fairlead.runtime.kube;

import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.OptionalWatches.State;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One round of API discovery, which requests each group version at most once. */
final class Discovery {
    private final KubeClient kube;
    private final Reply groups;
    private final Map<String, Future<Reply>> byApiVersion = new HashMap<>();

    /** {@code groups} is the answer to {@code /apis}. */
    Discovery(KubeClient kube, Reply groups) {
        this.kube = kube;
        this.groups = groups;
    }

    /** A resource that is served only in another version is faulty, not absent: its objects exist but cannot be seen. */
    Future<State> find(ResourceType type) {
        if (!(groups instanceof Reply.Ok ok)) {
            return Future.succeededFuture(new State.Faulty("discovery fails: " + groups.error()));
        }
        Map<String, Future<Reply>> versions = new TreeMap<>();
        ok.body().findValuesAsString("groupVersion").stream()
                .filter(version -> version.startsWith(type.group() + "/"))
                .forEach(version -> versions.put(
                        version, byApiVersion.computeIfAbsent(version, first -> kube.discover("/apis/" + version))));
        return Future.all(List.copyOf(versions.values())).map(all -> {
            State found = new State.Absent();
            for (Map.Entry<String, Future<Reply>> version : versions.entrySet()) {
                Reply reply = version.getValue().result();
                boolean has = reply instanceof Reply.Ok list
                        && list.body()
                                .path("resources")
                                .findValuesAsString("name")
                                .contains(type.plural());
                if (has && version.getKey().equals(type.apiVersion())) {
                    return new State.Live();
                }
                if (has) {
                    found = new State.Faulty("%s is served as %s, and not as %s"
                            .formatted(type.qualifiedPlural(), version.getKey(), type.version()));
                } else if (!(reply instanceof Reply.Ok) && !reply.isNotFound()) {
                    found = new State.Faulty(
                            "the discovery of %s fails: %s".formatted(version.getKey(), reply.error()));
                }
            }
            return found;
        });
    }
}
