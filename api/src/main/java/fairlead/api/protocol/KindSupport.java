package fairlead.api.protocol;

import fairlead.api.Json;
import java.util.List;
import java.util.Map;

/**
 * What an agent can say about each kind of job, by name. A kind in neither list is one that it cannot see, so the
 * absence of a copy of that kind proves nothing.
 *
 * @param absent kinds whose CRD the worker does not have
 * @param faults why a kind that is installed cannot be watched
 */
public record KindSupport(List<String> served, List<String> absent, Map<String, String> faults) {
    public static final KindSupport NONE = serving(List.of());

    public KindSupport {
        served = Json.orEmpty(served);
        absent = Json.orEmpty(absent);
        faults = Json.orEmpty(faults);
    }

    public static KindSupport serving(List<String> kinds) {
        return new KindSupport(kinds, List.of(), Map.of());
    }

    public boolean sees(String kind) {
        return served.contains(kind) || absent.contains(kind);
    }
}
