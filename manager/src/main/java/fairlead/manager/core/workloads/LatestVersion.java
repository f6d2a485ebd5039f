package fairlead.manager.core.workloads;

import fairlead.api.Json;
import fairlead.api.kube.Meta;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The newest known version of one object, from its watch or from the answer to a write, whichever is ahead. */
final class LatestVersion<T> {
    private final Function<T, Meta> metaOf;
    private @Nullable T value;
    /** A version known from an answer, which the watch has not reached yet. */
    private @Nullable Meta ahead;

    private boolean watchedSinceWrite;
    private String watchedUid = "";

    LatestVersion(Function<T, Meta> metaOf) {
        this.metaOf = metaOf;
    }

    @Nullable
    T get() {
        return value;
    }

    Optional<String> version() {
        return Optional.ofNullable(value).map(metaOf).map(Meta::resourceVersion);
    }

    /** What was made of this very version when it came as the answer to a write, so that it need not be parsed again. */
    Optional<T> answered(JsonNode watched) {
        JsonNode metadata = watched.path("metadata");
        boolean isSame = ahead != null
                && ahead.uid().equals(Json.text(metadata.path("uid")))
                && ahead.resourceVersion().equals(Json.text(metadata.path("resourceVersion")));
        return isSame ? Optional.ofNullable(value) : Optional.empty();
    }

    void watched(T seen) {
        watchedUid = metaOf.apply(seen).uid();
        if (ahead == null || !metaOf.apply(seen).isOlderThan(ahead)) {
            ahead = null;
            watchedSinceWrite = true;
            value = seen;
        }
    }

    void deleted(String uid) {
        if (value != null && metaOf.apply(value).uid().equals(uid)) {
            value = null;
        }
    }

    /** Takes in a 404. The watch reports every deletion, except of an object that came and went during a gap in it. */
    void notFound() {
        if (value != null && !metaOf.apply(value).uid().equals(watchedUid)) {
            value = null;
        }
    }

    /** Replaces the object with another parse of the same version, or forgets it. */
    void replace(@Nullable T same) {
        value = same;
    }

    void writing() {
        watchedSinceWrite = false;
    }

    /**
     * Parses the answer only if it is ahead of the watch. It can arrive after the watch has reported the deletion, and must not
     * bring the object back.
     */
    void written(ObjectNode answer, Function<ObjectNode, T> parse, boolean created) {
        Meta meta = Meta.of(answer);
        boolean isNewer = value == null
                ? created && !watchedSinceWrite
                : metaOf.apply(value).isOlderThan(meta);
        if (isNewer) {
            value = parse.apply(answer);
            ahead = metaOf.apply(value);
        }
    }
}
