package fairlead.manager.webhook.registration;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.webhook.queues.QueueSetupRules;
import fairlead.manager.webhook.server.WebhookServer;
import fairlead.manager.webhook.workloads.WorkloadGuard;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that point the hub's API server at the webhooks.
 *
 * @param username the manager's own, by which its patches are known
 * @param exemptNamespaces those whose unlabelled jobs no default queue takes
 */
public record WebhookRegistration(
        URI url, String caPem, String username, JobKinds kinds, Set<String> exemptNamespaces) {
    public static final ResourceType MUTATING = type("MutatingWebhookConfiguration", "mutatingwebhookconfigurations");
    private static final ResourceType VALIDATING =
            type("ValidatingWebhookConfiguration", "validatingwebhookconfigurations");

    /** The name of each of the objects. */
    public static final ObjectKey KEY = ObjectKey.cluster("fairlead");

    private static final Pattern SERVICE = Pattern.compile("([^.]+)\\.([^.]+)\\.svc");
    private static final ResourceType ANY = new ResourceType("*", "*", "*", "");

    /** The longest that a manager which hangs can delay a request that does not need it. */
    private static final int BRIEF_TIMEOUT_SECONDS = 2;

    /** The types of {@link #objects}. */
    public static List<ResourceType> types() {
        return List.of(DefaultQueuePolicy.POLICY, DefaultQueuePolicy.BINDING, VALIDATING, MUTATING);
    }

    /** In the order to install them: what refuses comes first, so that no job slips through meanwhile. */
    public Map<ResourceType, ObjectNode> objects() {
        DefaultQueuePolicy defaultQueue = new DefaultQueuePolicy(kinds, exemptNamespaces);
        Map<ResourceType, ObjectNode> objects = new LinkedHashMap<>();
        objects.put(DefaultQueuePolicy.POLICY, defaultQueue.policy());
        objects.put(DefaultQueuePolicy.BINDING, defaultQueue.binding());
        objects.put(VALIDATING, validation());
        objects.put(MUTATING, admission());
        return objects;
    }

    ObjectNode admission() {
        ObjectNode configuration = MUTATING.newObject(KEY);
        String byManager = MatchConditions.byManager(username);
        String notByManager = "!(%s)".formatted(byManager);

        // Fails closed: a job that slipped past would run on the hub.
        webhook(configuration, "jobs", WebhookServer.ADMIT, "Fail")
                .on(jobTypes(), "CREATE", "UPDATE")
                .withLabel(Names.QUEUE_LABEL)
                .when("not-the-manager", notByManager)
                .when("user-edit", "%s || (%s)".formatted(MatchConditions.USER_EDIT, MatchConditions.NEWS_OF_SUSPEND));
        // Fails open: it only spares people an edit that would have no effect.
        webhook(configuration, "workloads", WebhookServer.ADMIT, "Ignore")
                .on(Stream.of(HubTypes.WORKLOAD), "UPDATE")
                .when("not-the-manager", notByManager)
                .when("user-edit", MatchConditions.USER_EDIT);
        // Fails open, so that queues can be installed before the manager and mended without it. A queue that
        // cannot be used says so in its Active condition. The API server converts v1beta1 before it asks.
        webhook(configuration, "queues", WebhookServer.ADMIT, "Ignore")
                .on(QueueSetupRules.ALL.stream().map(QueueSetupRules::type), "CREATE", "UPDATE")
                .when("not-the-manager", notByManager)
                .when("user-edit", MatchConditions.USER_EDIT)
                .target()
                .put("matchPolicy", "Equivalent");
        // For a default queue, and for a label that a later webhook adds: the API server calls again only the webhooks
        // that it has called once. It fails open, and the policy and the validating webhooks refuse what it misses.
        webhook(configuration, "unlabelled", WebhookServer.ADMIT_UNLABELLED, "Ignore")
                .on(jobTypes(), "CREATE")
                .outside(exemptNamespaces)
                .when("not-held", MatchConditions.NOT_A_HELD_JOB)
                .target()
                .put("reinvocationPolicy", "IfNeeded")
                .put("timeoutSeconds", BRIEF_TIMEOUT_SECONDS);
        // Only a webhook can keep a write from taking ownership. It fails open, so that jobs start without it.
        webhook(configuration, "field-owners", WebhookServer.KEEP_OWNERS, "Ignore")
                .on(jobTypes(), "UPDATE")
                .withLabel(Names.QUEUE_LABEL)
                .when("the-manager", byManager)
                .when("spec-of-an-applied-job", MatchConditions.SPEC_OF_APPLIED_JOB)
                .target()
                .put("timeoutSeconds", BRIEF_TIMEOUT_SECONDS);
        return configuration;
    }

    /** These see the object as it is to be stored.  */
    ObjectNode validation() {
        ObjectNode configuration = VALIDATING.newObject(KEY);
        webhook(configuration, "held-jobs", WebhookServer.VALIDATE, "Fail")
                .on(jobTypes(), "CREATE", "UPDATE")
                .withLabel(Names.QUEUE_LABEL)
                .when("gains-the-label", MatchConditions.GAINS_LABEL)
                .when("not-held", MatchConditions.NOT_A_HELD_JOB);
        webhook(configuration, "applied-edits", WebhookServer.VALIDATE, "Fail")
                .on(jobTypes(), "UPDATE")
                .withLabel(Names.QUEUE_LABEL)
                .when("applied-edit", MatchConditions.APPLIED_EDIT);
        webhook(configuration, "other-kinds", WebhookServer.VALIDATE, "Fail")
                .on(Stream.of(ANY), "CREATE", "UPDATE")
                .withLabel(Names.QUEUE_LABEL)
                .when("gains-the-label", MatchConditions.GAINS_LABEL)
                .when("may-run-pods", MatchConditions.mayRunUnadmittedPods(kinds));
        // Their pods would be refused too, but only events would tell of that.
        webhook(configuration, "pod-templates", WebhookServer.VALIDATE, "Fail")
                .on(MatchConditions.WITH_POD_TEMPLATE.stream(), "CREATE", "UPDATE")
                .when("template-gains-the-label", MatchConditions.TEMPLATE_GAINS_LABEL);
        // Fails closed, or an editor would only have to wait for an outage to raise a priority.
        webhook(configuration, "workload-rights", WebhookServer.GUARD_WORKLOAD, "Fail")
                .on(Stream.of(HubTypes.WORKLOAD), "CREATE", "UPDATE")
                .when("guarded-edit-by-no-administrator", WorkloadGuard.MATCH);
        return configuration;
    }

    static ResourceType type(String kind, String plural) {
        return new ResourceType("admissionregistration.k8s.io", "v1", plural, kind);
    }

    /** The Service that a URL names, if its host has the form NAME.NAMESPACE.svc. */
    public static Optional<ObjectKey> serviceOf(URI url) {
        Matcher host = SERVICE.matcher(url.getHost());
        return host.matches() ? Optional.of(new ObjectKey(host.group(2), host.group(1))) : Optional.empty();
    }

    public ObjectNode conversion() {
        return clientConfig(WebhookServer.CONVERT);
    }

    private Stream<ResourceType> jobTypes() {
        return kinds.all().stream().map(JobKind::type);
    }

    private RequestFilter webhook(ObjectNode configuration, String name, String path, String failurePolicy) {
        ObjectNode webhook = configuration
                .withArrayProperty("webhooks")
                .addObject()
                .put("name", name + ".fairlead.dev")
                .put("failurePolicy", failurePolicy)
                .put("sideEffects", "None")
                .set("clientConfig", clientConfig(path));
        webhook.putArray("admissionReviewVersions").add("v1");
        return new RequestFilter(webhook, "rules");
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
