package fairlead.api.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import fairlead.api.Json;
import java.util.List;
import java.util.Map;

/**
 * What an agent can say about each kind of job, by name. A kind in neither list is one that it cannot see, so the
 * absence of a copy of that kind proves nothing.
 *
 * @param absent kinds whose CRD the worker does not have
 * @param faults why a kind that is installed cannot be watched
 * @param resumable kinds whose copies it is able and allowed to start from the progress of an earlier attempt
 * @param unguarded the resources that it may not patch, whose copies therefore get no finalizer
 */
public record KindSupport(
        List<String> served,
        List<String> absent,
        Map<String, String> faults,
        List<String> resumable,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unguarded) {
    public static final KindSupport NONE = serving(List.of());

    public KindSupport {
        served = Json.orEmpty(served);
        absent = Json.orEmpty(absent);
        faults = Json.orEmpty(faults);
        resumable = Json.orEmpty(resumable);
        unguarded = Json.orEmpty(unguarded);
    }

    /** With no kind that it can resume. */
    public KindSupport(List<String> served, List<String> absent, Map<String, String> faults) {
        this(served, absent, faults, List.of(), List.of());
    }

    public KindSupport resuming(List<String> kinds) {
        return new KindSupport(served, absent, faults, kinds, unguarded);
    }

    public KindSupport withUnguarded(List<String> resources) {
        return new KindSupport(served, absent, faults, resumable, resources);
    }

    public static KindSupport serving(List<String> kinds) {
        return new KindSupport(kinds, List.of(), Map.of());
    }

    public boolean sees(String kind) {
        return served.contains(kind) || absent.contains(kind);
    }
}
