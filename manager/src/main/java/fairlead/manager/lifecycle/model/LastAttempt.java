package fairlead.manager.lifecycle.model;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The note on a hub job that an attempt was started and has not been stopped. It stays on a job that has ended. A
 * backup keeps annotations but no status, so after a restore this is the only sign that the job has run.
 *
 * @param hub the identity of the cluster whose manager started the attempt; empty if that is not known
 * @param jobUid tells the job from a clone that was made of it on the same hub
 * @param cluster the worker; empty if the job ran on the hub, or if that is not known
 * @param attempt as {@link Attempt#id} spells it
 */
public record LastAttempt(String hub, String jobUid, String cluster, String attempt) {
    /** A job that release 0.1 started has no such note, only the annotation with its attempt. */
    public static Optional<LastAttempt> of(Meta job) {
        String note = job.annotations().get(Names.LAST_ATTEMPT_ANNOTATION);
        return note != null
                ? Optional.of(parse(note))
                : Optional.ofNullable(job.annotations().get(Names.STARTED_ANNOTATION))
                        .map(attempt -> new LastAttempt("", "", "", attempt));
    }

    public Optional<String> worker() {
        return Optional.of(cluster).filter(name -> !name.isEmpty());
    }

    public String toAnnotation() {
        return Json.tree(this).toString();
    }

    /** A note that cannot be read still says that the job has run. */
    private static LastAttempt parse(String note) {
        try {
            JsonNode fields = Json.MAPPER.readTree(note);
            return new LastAttempt(
                    Json.text(fields.path("hub")),
                    Json.text(fields.path("jobUid")),
                    Json.text(fields.path("cluster")),
                    Json.text(fields.path("attempt")));
        } catch (JacksonException unreadable) {
            return new LastAttempt("", "", "", "");
        }
    }
}
