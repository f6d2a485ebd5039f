package fairlead.manager.webhook;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.manager.queues.HubTypes;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that point the hub's API server at the webhooks.
 *
 * @param username the manager's own, whose writes skip the webhooks
 * @param defaultQueues the namespaces whose unlabelled jobs are queued
 */
public record Registration(URI url, String caPem, String username, JobKinds kinds, Set<String> defaultQueues) {
    public static final ResourceType MUTATING = new ResourceType(
            "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration");

    public static final ObjectKey KEY = ObjectKey.cluster("fairlead");

    private static final String DEFAULT_QUEUE = "default-queue.fairlead.dev";
    private static final Pattern SERVICE = Pattern.compile("([^.]+)\\.([^.]+)\\.svc");

    /** Edits of finalizers and owners skip the webhooks, so that deletion goes on while the manager is down. */
    private static final String USER_EDIT = "request.operation == 'CREATE' || object.?spec != oldObject.?spec"
            + " || object.metadata.?labels != oldObject.metadata.?labels"
            + " || object.metadata.?annotations != oldObject.metadata.?annotations";

    public ObjectNode admission() {
        ObjectNode configuration = MUTATING.newObject(KEY);
        ArrayNode webhooks = configuration.putArray("webhooks");

        // Fails closed: a job that slipped past would run on the hub.
        ObjectNode jobs = webhook(webhooks, "jobs.fairlead.dev", "Fail");
        kinds.all().forEach(kind -> rule(jobs, kind.type()).add("CREATE").add("UPDATE"));
        jobs.withArray("/objectSelector/matchExpressions")
                .addObject()
                .put("key", Names.QUEUE_LABEL)
                .put("operator", "Exists");

        // Fails open: it only spares people an edit that would have no effect.
        rule(webhook(webhooks, "workloads.fairlead.dev", "Ignore"), HubTypes.WORKLOAD)
                .add("UPDATE");
        // Fails open, so that queues can be installed before the manager and mended without it. A queue that
        // cannot be used says so in its Active condition. The API server converts v1beta1 before it asks.
        ObjectNode setup = webhook(webhooks, "queues.fairlead.dev", "Ignore").put("matchPolicy", "Equivalent");
        SetupRules.ALL.forEach(rules -> rule(setup, rules.type()).add("CREATE").add("UPDATE"));

        // A selector cannot list nothing. Coming after the job webhook, this one has no job judged twice.
        if (!defaultQueues.isEmpty()) {
            ObjectNode unlabelled = webhook(webhooks, DEFAULT_QUEUE, "Fail");
            kinds.all().forEach(kind -> rule(unlabelled, kind.type()).add("CREATE"));
            DefaultQueue.select(unlabelled, kinds);
            unlabelled
                    .withArray("/namespaceSelector/matchExpressions")
                    .addObject()
                    .put("key", "kubernetes.io/metadata.name")
                    .put("operator", "In")
                    .set("values", Json.MAPPER.valueToTree(new TreeSet<>(defaultQueues)));
        }
        return configuration;
    }

    /** The {@code defaultQueues} that a stored configuration was made with. */
    public static Set<String> defaultQueuesIn(JsonNode configuration) {
        return configuration
                .path("webhooks")
                .valueStream()
                .filter(webhook -> Json.text(webhook.path("name")).equals(DEFAULT_QUEUE))
                .flatMap(webhook -> webhook.at("/namespaceSelector/matchExpressions/0/values")
                        .valueStream())
                .map(Json::text)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The Service that a URL names, if its host has the form NAME.NAMESPACE.svc. */
    public static Optional<ObjectKey> serviceOf(URI url) {
        Matcher host = SERVICE.matcher(url.getHost());
        return host.matches() ? Optional.of(new ObjectKey(host.group(2), host.group(1))) : Optional.empty();
    }

    public ObjectNode conversion() {
        return clientConfig(WebhookServer.CONVERT);
    }

    private ObjectNode webhook(ArrayNode webhooks, String name, String failurePolicy) {
        ObjectNode webhook = webhooks.addObject()
                .put("name", name)
                .put("failurePolicy", failurePolicy)
                .put("sideEffects", "None")
                .set("clientConfig", clientConfig(WebhookServer.ADMIT));
        webhook.putArray("admissionReviewVersions").add("v1");
        ArrayNode conditions = webhook.putArray("matchConditions");
        // A JSON string is also a CEL string.
        String notManager = "request.userInfo.username != " + Json.MAPPER.writeValueAsString(username);
        conditions.addObject().put("name", "not-the-manager").put("expression", notManager);
        conditions.addObject().put("name", "user-edit").put("expression", USER_EDIT);
        return webhook;
    }

    /** Adds a rule, and returns its operations. */
    private static ArrayNode rule(ObjectNode webhook, ResourceType type) {
        ObjectNode rule = webhook.withArrayProperty("rules").addObject();
        rule.putArray("apiGroups").add(type.group());
        rule.putArray("apiVersions").add(type.version());
        rule.putArray("resources").add(type.plural());
        return rule.putArray("operations");
    }

    /** An API server cannot be relied on to resolve Service names, so such a URL becomes a reference. */
    private ObjectNode clientConfig(String path) {
        ObjectNode config = Json.object().put("caBundle", Secrets.encode(caPem));
        Optional<ObjectKey> service = serviceOf(url);
        if (service.isEmpty()) {
            return config.put("url", url.resolve(path).toString());
        }
        config.putObject("service")
                .put("name", service.get().name())
                .put("namespace", service.get().namespace())
                .put("path", path)
                .put("port", url.getPort() < 0 ? 443 : url.getPort());
        return config;
    }
}
