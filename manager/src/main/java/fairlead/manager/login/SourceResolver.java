package fairlead.manager.login;

import fairlead.api.Text;
import fairlead.api.kube.ResourceType;
import fairlead.manager.config.AccessProvider;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.Resolved;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.OptionalWatches;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the ClusterProfiles and kubeconfig files, and tells what a source holds now. Use from one Vert.x context. */
public final class SourceResolver {
    private static final Logger LOG = LoggerFactory.getLogger(SourceResolver.class);

    /** What the operator allows a MultiKueueCluster to draw on. */
    public record Settings(String namespace, KubeconfigFolder folder, List<AccessProvider> providers) {}

    private final Vertx vertx;
    private final Settings settings;
    private final ClusterProfiles matcher;
    private final ObjectCache profiles = new ObjectCache();
    private final OptionalWatches watches;
    private Map<String, Resolved<KubeconfigSource>> files = Map.of();

    /** Without a provider no profile can be used, so the hub is then not asked for any. */
    public SourceResolver(Vertx vertx, KubeClient hub, Settings settings) {
        this.vertx = vertx;
        this.settings = settings;
        this.matcher = new ClusterProfiles(settings.providers());
        this.watches = new OptionalWatches(vertx, hub, profiles::apply);
        if (!settings.providers().isEmpty()) {
            watches.want(List.of(ApiPath.of(ClusterProfiles.TYPE).in(settings.namespace())));
        }
    }

    /** Empty until the file has been read, or the ClusterProfiles have been listed. */
    public Optional<Resolved<KubeconfigSource>> resolve(ClusterSource source, ObjectCache secrets) {
        if (source instanceof ClusterSource.Secret secret) {
            return Optional.of(KubeconfigSecrets.resolve(secret.key(), secrets.get(ResourceType.SECRET, secret.key())));
        }
        if (source instanceof ClusterSource.Profile profile) {
            return matcher.resolve(
                    profile.key(),
                    profiles.get(ClusterProfiles.TYPE, profile.key()),
                    watches.state(ClusterProfiles.TYPE));
        }
        return Optional.ofNullable(files.get(((ClusterSource.File) source).location()));
    }

    /** Reads these files anew, and forgets any others. Polling sees a swapped link, which a watch of the file would miss. */
    public Future<?> readFiles(Set<String> locations) {
        if (locations.isEmpty()) {
            files = Map.of();
            return Future.succeededFuture();
        }
        return vertx.executeBlocking(
                        () -> {
                            Map<String, Resolved<KubeconfigSource>> read = new HashMap<>();
                            locations.forEach(location ->
                                    read.put(location, settings.folder().read(location)));
                            return read;
                        },
                        false)
                .onSuccess(read -> files = read)
                .onFailure(failure -> LOG.warn("Cannot read the kubeconfig files: {}", Text.cause(failure)));
    }

    public void stop() {
        watches.stop();
    }
}
