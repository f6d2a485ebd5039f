package fairlead.manager.webhook.registration;

import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ResourceType;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.webhook.jobs.DefaultQueue;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/**
 * Has the API server itself refuse a job that a default queue should have taken. The webhook for unlabelled jobs fails
 * open, and only the API server knows of a LocalQueue that was created while the manager was down.
 */
record DefaultQueuePolicy(JobKinds kinds, Set<String> exemptNamespaces) {
    static final ResourceType POLICY =
            WebhookRegistration.type("ValidatingAdmissionPolicy", "validatingadmissionpolicies");
    static final ResourceType BINDING =
            WebhookRegistration.type("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings");

    ObjectNode policy() {
        ObjectNode policy = POLICY.newObject(WebhookRegistration.KEY);
        // Were it to fail closed, no unlabelled job could be created without the LocalQueue CRD.
        ObjectNode spec = policy.putObject("spec").put("failurePolicy", "Ignore");
        spec.putObject("paramKind")
                .put("apiVersion", HubTypes.LOCAL_QUEUE.apiVersion())
                .put("kind", HubTypes.LOCAL_QUEUE.kind());
        new RequestFilter(spec.putObject("matchConstraints"), "resourceRules")
                .on(kinds.all().stream().map(JobKind::type), "CREATE")
                .outside(exemptNamespaces)
                .withoutLabel(Names.QUEUE_LABEL)
                .withoutLabel(Names.ORIGIN_LABEL);
        spec.putArray("validations")
                .addObject()
                .put("expression", "!(%s)".formatted(MatchConditions.notPartOfAJob(kinds)))
                .put("reason", "Forbidden")
                .put(
                        "message",
                        "The LocalQueue named %s takes this namespace's unlabelled jobs, but Fairlead's manager did not answer. Try again when it runs."
                                .formatted(DefaultQueue.NAME));
        return policy;
    }

    /** A reference without a namespace is looked up in the job's. */
    ObjectNode binding() {
        ObjectNode binding = BINDING.newObject(WebhookRegistration.KEY);
        ObjectNode spec = binding.putObject("spec").put("policyName", WebhookRegistration.KEY.name());
        spec.putArray("validationActions").add("Deny");
        spec.putObject("paramRef").put("name", DefaultQueue.NAME).put("parameterNotFoundAction", "Allow");
        return binding;
    }
}
