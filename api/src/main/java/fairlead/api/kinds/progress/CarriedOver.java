package fairlead.api.kinds.progress;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The part of a Job's status that earlier attempts produced. Without subtracting it, an attempt whose pods cannot start
 * would look ready and productive.
 *
 * @param finished the completions that were already done
 * @param failed the pods that had failed
 */
public record CarriedOver(int finished, int failed) {
    private static final CarriedOver NOTHING = new CarriedOver(0, 0);

    /** The annotation for an attempt that starts from this progress; empty if there is no progress. */
    public static Optional<String> annotation(Progress progress) {
        return progress.isEmpty()
                ? Optional.empty()
                : Optional.of(Json.tree(new CarriedOver(progress.finished(), progress.failed()))
                        .toString());
    }

    /** Reads the job's annotation. A missing or damaged annotation counts as no progress. */
    public static CarriedOver of(JsonNode job) {
        String text = Meta.annotation(job, Names.CARRIED_OVER_ANNOTATION);
        try {
            return text.isEmpty() ? NOTHING : Json.read(Json.MAPPER.readTree(text), CarriedOver.class);
        } catch (JacksonException unreadable) {
            return NOTHING;
        }
    }
}
