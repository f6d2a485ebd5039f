package fairlead.api.kinds.progress;

import fairlead.api.Json;
import fairlead.api.Names;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * How much of a Job's status was there before its current attempt began. Without this, an attempt whose pods cannot start
 * would pass for one that is ready and has done work.
 *
 * @param finished the completions that needed no pod any more
 * @param failed the pods that had failed
 */
public record CarriedOver(int finished, int failed) {
    private static final CarriedOver NOTHING = new CarriedOver(0, 0);

    /** The value of the annotation for an attempt that starts from this progress. A first attempt needs none. */
    public static Optional<String> annotation(Progress progress) {
        return progress.isEmpty()
                ? Optional.empty()
                : Optional.of(Json.tree(new CarriedOver(progress.finished(), progress.failed()))
                        .toString());
    }

    /** Nothing, if someone has made the annotation unreadable. */
    public static CarriedOver of(JsonNode job) {
        String text = Json.text(job.at("/metadata/annotations").path(Names.CARRIED_OVER_ANNOTATION));
        try {
            return text.isEmpty() ? NOTHING : Json.read(Json.MAPPER.readTree(text), CarriedOver.class);
        } catch (JacksonException unreadable) {
            return NOTHING;
        }
    }
}
