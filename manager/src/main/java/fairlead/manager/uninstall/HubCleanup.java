package fairlead.manager.uninstall;

import static fairlead.api.kube.ResourceType.API_SERVICE;
import static fairlead.api.kube.ResourceType.CRD;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.ManagerInfo;
import fairlead.api.Names;
import fairlead.api.inspect.ApiGroup;
import fairlead.api.kube.Finalizers;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.webhook.registration.WebhookRegistration;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Removes the objects that a manager puts on its hub, and that would block requests once no manager answers. */
record HubCleanup(KubernetesClient hub, String namespace) {
    private static final Logger LOG = LoggerFactory.getLogger(HubCleanup.class);

    private static final String FIELD_MANAGER = "fairlead-uninstall";
    private static final long PAGE = 100;
    private static final int TRIES = 10;

    void refuseAnotherNamespace() {
        ManagerInfo info = ManagerInfo.of(Meta.of(read(WebhookRegistration.MUTATING, WebhookRegistration.KEY))
                .annotations());
        String home = info.namespace();
        // The origin is empty until a leader has recorded its namespace.
        if (!info.origin().isEmpty() && !home.equals(namespace)) {
            throw new InvalidInputException("The manager of this hub is in namespace %s, not %s. Pass --namespace %s."
                    .formatted(home, namespace, home));
        }
    }

    void remove() {
        WebhookRegistration.types().forEach(type -> delete(type, WebhookRegistration.KEY));
        Stream.of(ApiGroup.values())
                .flatMap(group ->
                        group.versions().stream().map(version -> ObjectKey.cluster(version + "." + group.id())))
                .filter(key -> isOurs(read(API_SERVICE, key)))
                .forEach(key -> delete(API_SERVICE, key));
        delete(ResourceType.SERVICE, new ObjectKey(namespace, Names.EXTERNAL_SERVICE));
        // These Secrets block nothing, but hold users' log lines, and nobody else would delete them.
        hub.secrets().inNamespace(namespace).withLabel(Names.LAST_LINES_LABEL).delete();
        // Before the finalizers: writing a Workload may call for a conversion.
        HubTypes.CUSTOM.forEach(type -> stopConverting(crdOf(type)));
        JsonNode workloads = read(CRD, crdOf(HubTypes.WORKLOAD));
        // Kueue's finalizer has the same name, so the finalizers must stay if Kueue has taken over.
        if (!workloads.isEmpty() && !isForeign(converter(workloads))) {
            release(HubTypes.WORKLOAD);
            HubTypes.KEPT_WHILE_IN_USE.forEach(this::release);
            LOG.info("Copies that run on workers go on");
        }
    }

    /** Kueue serves an API of the same name. */
    private static boolean isOurs(JsonNode apiService) {
        return Names.FIELD_MANAGER.equals(Meta.of(apiService).labels().get("app.kubernetes.io/managed-by"));
    }

    /** Kueue converts the same CRDs. */
    private static boolean isForeign(JsonNode service) {
        return service.isObject() && !Json.text(service.path("name")).startsWith("fairlead");
    }

    private static JsonNode converter(JsonNode crd) {
        return crd.at("/spec/conversion/webhook/clientConfig/service");
    }

    private void stopConverting(ObjectKey key) {
        edit(CRD, key, crd -> {
            ObjectNode patch = Json.object();
            if (crd.at("/spec/conversion").has("webhook") && !isForeign(converter(crd))) {
                LOG.info("Removing the conversion webhook of {}", key);
                patch.withObject("/spec/conversion").put("strategy", "None").putNull("webhook");
            }
            return patch;
        });
        // Whoever changes a field owns it, and the next installation's server-side apply would conflict with that.
        edit(CRD, key, crd -> {
            ObjectNode patch = Json.object();
            JsonNode owners = crd.at("/metadata/managedFields");
            List<JsonNode> others = owners.valueStream()
                    .filter(owner -> !Json.text(owner.path("manager")).equals(FIELD_MANAGER))
                    .toList();
            if (others.size() < owners.size()) {
                patch.withArray("/metadata/managedFields").addAll(others);
            }
            return patch;
        });
    }

    private void release(ResourceType type) {
        int released = 0;
        String next = "";
        do {
            GenericKubernetesResourceList page = resources(type, type.equals(HubTypes.WORKLOAD))
                    .inAnyNamespace()
                    .list(new ListOptionsBuilder()
                            .withLimit(PAGE)
                            .withContinue(next)
                            .build());
            List<ObjectKey> held = page.getItems().stream()
                    .filter(object -> object.hasFinalizer(Names.FINALIZER))
                    .map(GenericKubernetesResource::getMetadata)
                    .map(metadata -> new ObjectKey(Objects.toString(metadata.getNamespace(), ""), metadata.getName()))
                    .toList();
            held.parallelStream()
                    .forEach(key -> edit(type, key, stored -> Finalizers.removing(Meta.of(stored), Names.FINALIZER)));
            released += held.size();
            next = Objects.toString(page.getMetadata().getContinue(), "");
        } while (!next.isEmpty());
        LOG.info("Removed the finalizer of {} {}", released, type.plural());
    }

    /** Applies a merge patch that is made from the stored object, if the object exists and the patch is not empty. */
    private void edit(ResourceType type, ObjectKey key, Function<JsonNode, ObjectNode> change) {
        PatchContext merge = PatchContext.of(PatchType.JSON_MERGE);
        merge.setFieldManager(FIELD_MANAGER);
        for (int tries = 1; ; tries++) {
            JsonNode stored = read(type, key);
            ObjectNode patch = change.apply(stored);
            if (stored.isEmpty() || patch.isEmpty()) {
                return;
            }
            patch.withObject("/metadata").put("resourceVersion", Meta.of(stored).resourceVersion());
            try {
                resource(type, key).patch(merge, patch.toString());
                return;
            } catch (KubernetesClientException e) {
                boolean raced = e.getCode() == HTTP_CONFLICT || e.getCode() == HTTP_NOT_FOUND;
                if (!raced || tries == TRIES) {
                    throw e;
                }
            }
        }
    }

    private void delete(ResourceType type, ObjectKey key) {
        if (!resource(type, key).delete().isEmpty()) {
            LOG.info("Deleted {} {}", type.kind(), key);
        }
    }

    /** Empty if there is no such object. */
    private JsonNode read(ResourceType type, ObjectKey key) {
        GenericKubernetesResource stored = resource(type, key).get();
        return stored == null ? Json.object() : hub.getKubernetesSerialization().convertValue(stored, JsonNode.class);
    }

    private Resource<GenericKubernetesResource> resource(ResourceType type, ObjectKey key) {
        return key.namespace().isEmpty()
                ? resources(type, false).withName(key.name())
                : resources(type, true).inNamespace(key.namespace()).withName(key.name());
    }

    private MixedOperation<
                    GenericKubernetesResource, GenericKubernetesResourceList, Resource<GenericKubernetesResource>>
            resources(ResourceType type, boolean namespaced) {
        return hub.genericKubernetesResources(new ResourceDefinitionContext.Builder()
                .withGroup(type.group())
                .withVersion(type.version())
                .withPlural(type.plural())
                .withKind(type.kind())
                .withNamespaced(namespaced)
                .build());
    }

    private static ObjectKey crdOf(ResourceType type) {
        return ObjectKey.cluster(type.qualifiedPlural());
    }
}
