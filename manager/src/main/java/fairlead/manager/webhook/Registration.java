package fairlead.manager.webhook;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.manager.queues.HubTypes;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that point the hub's API server at the webhooks.
 *
 * @param username the manager's own, whose writes skip the webhooks
 */
public record Registration(URI url, String caPem, String username, JobKinds kinds) {
    public static final ResourceType MUTATING = new ResourceType(
            "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration");

    private static final Pattern SERVICE = Pattern.compile("([^.]+)\\.([^.]+)\\.svc");

    /** Edits of finalizers and owners skip the webhooks, so that deletion goes on while the manager is down. */
    private static final String USER_EDIT = "request.operation == 'CREATE' || object.spec != oldObject.spec"
            + " || object.metadata.?labels != oldObject.metadata.?labels"
            + " || object.metadata.?annotations != oldObject.metadata.?annotations";

    public ObjectNode admission() {
        ObjectNode configuration = MUTATING.newObject(ObjectKey.cluster("fairlead"));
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
        return configuration;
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
        Matcher service = SERVICE.matcher(url.getHost());
        if (!service.matches()) {
            return config.put("url", url.resolve(path).toString());
        }
        config.putObject("service")
                .put("name", service.group(1))
                .put("namespace", service.group(2))
                .put("path", path)
                .put("port", url.getPort() < 0 ? 443 : url.getPort());
        return config;
    }
}
