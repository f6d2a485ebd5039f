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
 * A ValidatingAdmissionPolicy that refuses an unlabelled job which a default queue should have taken. The webhook for
 * unlabelled jobs fails open, and only the API server knows of a LocalQueue created while the manager is down.
 */
record DefaultQueuePolicy(JobKinds kinds, Set<String> exemptNamespaces) {
    static final ResourceType POLICY =
            WebhookRegistration.type("ValidatingAdmissionPolicy", "validatingadmissionpolicies");
    static final ResourceType BINDING =
            WebhookRegistration.type("ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings");

    ObjectNode policy() {
        ObjectNode policy = POLICY.newObject(WebhookRegistration.KEY);
        // Failing closed would block every unlabelled job whenever the LocalQueue CRD is missing.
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

    /** The paramRef has no namespace, so the API server looks for the LocalQueue in the job's namespace. */
    ObjectNode binding() {
        ObjectNode binding = BINDING.newObject(WebhookRegistration.KEY);
        ObjectNode spec = binding.putObject("spec").put("policyName", WebhookRegistration.KEY.name());
        spec.putArray("validationActions").add("Deny");
        spec.putObject("paramRef").put("name", DefaultQueue.NAME).put("parameterNotFoundAction", "Allow");
        return binding;
    }
}
