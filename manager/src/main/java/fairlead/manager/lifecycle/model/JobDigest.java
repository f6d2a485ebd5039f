package fairlead.manager.lifecycle.model;

import fairlead.api.Digests;
import fairlead.api.Json;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.resources.Quantities;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The digest of a job's spec, by which its Workload shows whether the job has been edited since. */
final class JobDigest {
    /** A digest without this prefix is of the first form, which release 0.1 stored. */
    private static final String SECOND_FORM = "2-";

    private static final int LENGTH = 16;

    private JobDigest() {}

    /** {@code original} is the job without what Fairlead has injected. */
    static String of(JobKind kind, JsonNode original) {
        return SECOND_FORM + hash(Copies.comparableSpec(kind, original));
    }

    /** Whether a stored digest, of either form, is this job's. */
    static boolean matches(HubJob job, String stored) {
        if (stored.startsWith(SECOND_FORM) || job.unreadable() != null) {
            return stored.equals(job.digest());
        }
        JsonNode spec = Copies.portableSpec(
                job.kind(), RefundedRetries.asWritten(PodSetInjection.restore(job.kind(), job.object())));
        toFirstForm(spec);
        return stored.equals(hash(Json.canonical(spec)));
    }

    /** The first form overlooks every false and every empty string. Stored digests depend on each detail of it. */
    private static void toFirstForm(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.removeIf(value -> (value.isString() && value.stringValue().isEmpty())
                    || (value.isBoolean() && !value.booleanValue()));
            for (String list : List.of("requests", "limits")) {
                if (object.get(list) instanceof ObjectNode amounts) {
                    Json.strings(amounts)
                            .forEach((name, amount) -> amounts.put(name, Quantities.respell(name, amount)));
                }
            }
            if (object.has("sizeLimit")) {
                object.put("sizeLimit", Quantities.respell("memory", Json.text(object.path("sizeLimit"))));
            }
        }
        node.forEach(JobDigest::toFirstForm);
    }

    private static String hash(JsonNode spec) {
        return Digests.sha256(spec.toString()).substring(0, LENGTH);
    }
}
