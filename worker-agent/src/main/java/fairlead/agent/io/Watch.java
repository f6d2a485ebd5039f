package fairlead.agent.io;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ManagedFieldsEntryBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * An informer that hands each change to a listener and keeps nothing but identities. It is generic because one
 * undecodable object stops a typed informer for good.
 */
public final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
    /** A paged list is also a consistent one: fabric8 lets an unpaged one come from a stale cache. */
    private static final long PAGE = 500;

    /** What to watch. Empty strings select everything. */
    public record Scope(ResourceType type, String namespace, String labelSelector, List<String> excludedPhases) {
        public static Scope all(ResourceType type) {
            return new Scope(type, "", "", List.of());
        }

        public Scope in(String only) {
            return new Scope(type, only, labelSelector, excludedPhases);
        }

        public Scope labelled(String selector) {
            return new Scope(type, namespace, selector, excludedPhases);
        }

        /** A pod that ends is then seen as deleted. */
        public static Scope unfinishedPods() {
            return new Scope(ResourceType.POD, "", "", List.of("Succeeded", "Failed"));
        }

        public static Scope failedPods() {
            return new Scope(ResourceType.POD, "", "", List.of("Pending", "Running", "Succeeded", "Unknown"));
        }
    }

    private final ResourceType type;
    private final Consumer<Change> listener;
    private final SharedIndexInformer<GenericKubernetesResource> informer;
    private final Future<Void> listed;
    private volatile String lastError = "";
    private volatile boolean wasOpen;

    Watch(Vertx vertx, KubernetesClient client, Scope scope, Consumer<Change> listener) {
        this.type = scope.type();
        this.listener = listener;
        var resources = client.genericKubernetesResources(new ResourceDefinitionContext.Builder()
                .withGroup(type.group())
                .withVersion(type.version())
                .withPlural(type.plural())
                .withKind(type.kind())
                .withNamespaced(!scope.namespace().isEmpty())
                .build());
        var selected = (scope.namespace().isEmpty()
                        ? resources.inAnyNamespace()
                        : resources.inNamespace(scope.namespace()))
                .withNewFilter();
        if (!scope.labelSelector().isEmpty()) {
            selected = selected.withLabelSelector(scope.labelSelector());
        }
        for (String excluded : scope.excludedPhases()) {
            selected = selected.withoutField("status.phase", excluded);
        }
        CompletableFuture<Void> delivered = new CompletableFuture<>();
        this.listed = Future.fromCompletionStage(delivered, vertx.getOrCreateContext());
        this.informer = selected.endFilter()
                .withLimit(PAGE)
                .runnableInformer(0)
                .removeNamespaceIndex()
                .itemStore(new Identities())
                .exceptionHandler((started, failure) -> retryAfter(failure))
                .addEventHandler(new Handler(delivered));
        var unused = informer.start().thenRun(() -> wasOpen = true);
    }

    /** Completes once the listener has been given every object of the first list. */
    public Future<Void> listed() {
        return listed;
    }

    public boolean isOpen() {
        return informer.isWatching();
    }

    /** Why the listener may be missing changes right now. A first list that is going well is no trouble. */
    public Optional<String> trouble() {
        return isOpen() || (!wasOpen && lastError.isEmpty())
                ? Optional.empty()
                : Optional.of("the watch of %s is down%s"
                        .formatted(type.qualifiedPlural(), lastError.isEmpty() ? "" : ": " + lastError));
    }

    boolean isEmpty() {
        return informer.getStore().listKeys().isEmpty();
    }

    public void stop() {
        informer.stop();
    }

    private boolean retryAfter(Throwable failure) {
        String error = Text.cause(failure);
        if (!error.equals(lastError)) {
            LOG.warn("Cannot watch {}, will retry: {}", type.qualifiedPlural(), error);
        }
        lastError = error;
        return true;
    }

    private final class Handler implements ResourceEventHandler<GenericKubernetesResource> {
        private final CompletableFuture<Void> delivered;

        Handler(CompletableFuture<Void> delivered) {
            this.delivered = delivered;
        }

        @Override
        public void onList(String resourceVersion, boolean remainedEmpty) {
            lastError = "";
            delivered.complete(null);
        }

        @Override
        public void onAdd(GenericKubernetesResource resource) {
            ObjectMeta meta = resource.getMetadata();
            // Who has written the status shows whether a controller acts on a job. The rest is only bulk.
            meta.setManagedFields(Json.orEmpty(meta.getManagedFields()).stream()
                    .filter(entry -> "status".equals(entry.getSubresource()))
                    .map(entry -> new ManagedFieldsEntryBuilder()
                            .withManager(entry.getManager())
                            .withSubresource("status")
                            .build())
                    .toList());
            // Items of a list come without their type.
            ObjectNode object =
                    Json.tree(resource).put("apiVersion", type.apiVersion()).put("kind", type.kind());
            listener.accept(new Change.Stored(type, object));
        }

        @Override
        public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {
            // A new list shows an object that was deleted and created again as one update.
            if (!Objects.equals(
                    before.getMetadata().getUid(), after.getMetadata().getUid())) {
                onDelete(before, true);
            }
            onAdd(after);
        }

        @Override
        public void onDelete(GenericKubernetesResource resource, boolean finalStateUnknown) {
            ObjectMeta meta = resource.getMetadata();
            ObjectKey key = new ObjectKey(Objects.requireNonNullElse(meta.getNamespace(), ""), meta.getName());
            listener.accept(new Change.Deleted(type, key, meta.getUid()));
        }
    }

    /** Enough for the informer to notice, in a new list, what changed or went away. */
    private static final class Identities extends BasicItemStore<GenericKubernetesResource> {
        Identities() {
            super(Cache::metaNamespaceKeyFunc);
        }

        @Override
        public GenericKubernetesResource put(String key, GenericKubernetesResource resource) {
            ObjectMeta full = resource.getMetadata();
            ObjectMeta identity = new ObjectMeta();
            identity.setNamespace(full.getNamespace());
            identity.setName(full.getName());
            identity.setUid(full.getUid());
            identity.setResourceVersion(full.getResourceVersion());
            GenericKubernetesResource stub = new GenericKubernetesResource();
            stub.setMetadata(identity);
            return super.put(key, stub);
        }

        @Override
        public boolean isFullState() {
            return false;
        }
    }
}
