package fairlead.manager.apiserver;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.inspect.ApiGroup;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.manager.webhook.registration.WebhookRegistration;
import fairlead.runtime.socket.Address;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that point the hub's aggregation layer at the managers. An APIService can name only a Service, so a
 * manager outside the cluster gets one that stands for its host.
 *
 * @param url the webhooks', whose port this API shares
 * @param namespace the manager's
 */
public record ApiServices(URI url, String namespace) {
    static final ResourceType API_SERVICE =
            new ResourceType("apiregistration.k8s.io", "v1", "apiservices", "APIService");
    static final ResourceType SERVICE = new ResourceType("", "v1", "services", "Service");

    /** The one that standbys read the leader's address from. */
    static final ObjectKey SIGNPOST =
            key(ApiGroup.INSPECT, ApiGroup.INSPECT.versions().get(0));

    private static final String LEADER = Names.PREFIX + "leader";
    private static final String EPOCH = Names.PREFIX + "epoch";
    private static final String MANAGED_BY = "app.kubernetes.io/managed-by";
    /** Below that of custom resources, so that to kubectl "workloads" still means Kueue's. */
    private static final int GROUP_PRIORITY = 100;

    /** The name that the hub expects in the managers' certificates. */
    public String host() {
        return service().name() + "." + service().namespace() + ".svc";
    }

    /** The epoch makes each new leader change them, upon which the hub probes at once, and not up to 30 s later. */
    List<ObjectNode> apiServices(String caPem, Address leader, long epoch) {
        List<ObjectNode> all = new ArrayList<>();
        for (ApiGroup group : ApiGroup.values()) {
            for (String version : group.versions()) {
                ObjectNode object = marked(API_SERVICE, key(group, version));
                object.withObject("/metadata/annotations")
                        .put(LEADER, leader.toString())
                        .put(EPOCH, Long.toString(epoch));
                object.putObject("spec")
                        .put("group", group.id())
                        .put("version", version)
                        .put("groupPriorityMinimum", GROUP_PRIORITY)
                        .put("versionPriority", 100 - group.versions().indexOf(version))
                        .put("caBundle", Secrets.encode(caPem))
                        // Kueue's own, which may have been left behind, has it set.
                        .putNull("insecureSkipTLSVerify")
                        .putObject("service")
                        .put("namespace", service().namespace())
                        .put("name", service().name())
                        .put("port", url.getPort() < 0 ? 443 : url.getPort());
                all.add(object);
            }
        }
        return all;
    }

    /** Empty if the managers are behind a Service already. */
    Optional<ObjectNode> standIn() {
        if (WebhookRegistration.serviceOf(url).isPresent()) {
            return Optional.empty();
        }
        ObjectNode service = marked(SERVICE, standInKey());
        service.putObject("spec").put("type", "ExternalName").put("externalName", url.getHost());
        return Optional.of(service);
    }

    ObjectKey standInKey() {
        return new ObjectKey(namespace, Names.EXTERNAL_SERVICE);
    }

    static List<ObjectKey> keys() {
        List<ObjectKey> keys = new ArrayList<>();
        for (ApiGroup group : ApiGroup.values()) {
            group.versions().forEach(version -> keys.add(key(group, version)));
        }
        return keys;
    }

    static boolean isOurs(JsonNode stored) {
        return Names.FIELD_MANAGER.equals(Meta.of(stored).labels().get(MANAGED_BY));
    }

    static Optional<Address> leaderIn(JsonNode signpost) {
        return Optional.ofNullable(Meta.of(signpost).annotations().get(LEADER)).map(Address::parse);
    }

    /** Whether a merge patch would change nothing. */
    static boolean says(JsonNode stored, JsonNode wanted) {
        if (wanted.isObject()) {
            return wanted.properties().stream().allMatch(field -> says(stored.path(field.getKey()), field.getValue()));
        }
        return wanted.isNull() ? Json.isAbsent(stored) : wanted.equals(stored);
    }

    private ObjectKey service() {
        return WebhookRegistration.serviceOf(url).orElseGet(this::standInKey);
    }

    private static ObjectKey key(ApiGroup group, String version) {
        return ObjectKey.cluster(version + "." + group.id());
    }

    private static ObjectNode marked(ResourceType type, ObjectKey key) {
        ObjectNode object = type.newObject(key);
        object.withObject("/metadata/labels").put(MANAGED_BY, Names.FIELD_MANAGER);
        return object;
    }
}
