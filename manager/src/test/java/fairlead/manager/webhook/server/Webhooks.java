package fairlead.manager.webhook.server;

import fairlead.api.Json;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Reply;
import fairlead.manager.webhook.registration.WebhookPath;
import fairlead.manager.webhook.rules.JobContext;
import io.fabric8.zjsonpatch.JsonPatch;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Calls the admission webhooks as an API server does, for tests in other packages. */
public final class Webhooks {
    private Webhooks() {}

    /** The object as it is to be stored, or the refusal. For a create, {@code before} is a missing node. */
    public static Reply admit(JsonNode before, ObjectNode object) {
        ObjectNode review = Json.object();
        ObjectNode request = review.putObject("request").set("object", object);
        if (before.isObject()) {
            request.set("oldObject", before);
        }
        JsonNode response = new Reviews(JobKinds.BUILT_IN)
                .answer(WebhookPath.ADMIT, review, JobContext.PLAIN)
                .path("response");
        if (!response.path("allowed").asBoolean()) {
            return new Reply.Refused(403, Json.text(response.at("/status/message")));
        }
        if (!response.has("patch")) {
            return new Reply.Ok(object);
        }
        JsonNode patch = Json.MAPPER.readTree(response.get("patch").binaryValue());
        return new Reply.Ok((ObjectNode) JsonPatch.apply(patch, object));
    }
}
