package fairlead.api.logs;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The query parameters of a job's log. A parameter that a pod's log also has means the same here. */
public record LogQuery(Map<String, String> parameters) {
    public static final String POD = "pod";
    public static final String CONTAINER = "container";
    public static final String ALL_PODS = "allPods";
    public static final String ALL_CONTAINERS = "allContainers";
    public static final String PREFIX = "prefix";
    public static final String FOLLOW = "follow";
    public static final String PREVIOUS = "previous";
    public static final String TIMESTAMPS = "timestamps";
    public static final String TAIL_LINES = "tailLines";
    public static final String LIMIT_BYTES = "limitBytes";
    public static final String SINCE_SECONDS = "sinceSeconds";
    public static final String SINCE_TIME = "sinceTime";

    private static final Set<String> FOR_THE_KUBELET =
            Set.of(PREVIOUS, TIMESTAMPS, TAIL_LINES, LIMIT_BYTES, SINCE_SECONDS, SINCE_TIME);
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9.-]{0,252}");

    public LogQuery {
        parameters = Json.orEmpty(parameters);
    }

    /** Validates a caller's parameters, and throws {@link InvalidInputException} for a bad one. */
    public static LogQuery parse(Map<String, String> parameters) {
        parameters.forEach(LogQuery::check);
        LogQuery query = new LogQuery(parameters);
        refuseBoth(query.get(POD).isPresent() && query.is(ALL_PODS), "one pod and all pods");
        refuseBoth(query.get(CONTAINER).isPresent() && query.is(ALL_CONTAINERS), "one container and all containers");
        refuseBoth(query.get(SINCE_SECONDS).isPresent() && query.get(SINCE_TIME).isPresent(), "an age and a time");
        return query;
    }

    public boolean is(String flag) {
        return "true".equals(parameters.get(flag));
    }

    public Optional<String> get(String name) {
        return Optional.ofNullable(parameters.get(name));
    }

    /** An earlier run of a container prints no more, so there is nothing to follow. */
    public boolean follows() {
        return is(FOLLOW) && !is(PREVIOUS);
    }

    public boolean hasManySources() {
        return is(ALL_PODS) || is(ALL_CONTAINERS);
    }

    public LineBuffer.Layout layout() {
        if (is(PREFIX) || is(ALL_PODS)) {
            return LineBuffer.Layout.PREFIXED;
        }
        return is(ALL_CONTAINERS) ? LineBuffer.Layout.WHOLE : LineBuffer.Layout.RAW;
    }

    /** For a container that starts after the request: all its output is new, so no tail applies. */
    public LogQuery withoutTail() {
        return without(TAIL_LINES);
    }

    public LogQuery without(String name) {
        Map<String, String> rest = new TreeMap<>(parameters);
        rest.remove(name);
        return new LogQuery(rest);
    }

    /** The parameters for the log of one container of a pod. */
    Map<String, String> forContainer(String container, boolean follow) {
        Map<String, String> own = new TreeMap<>(parameters);
        own.keySet().retainAll(FOR_THE_KUBELET);
        own.put(CONTAINER, container);
        own.put(FOLLOW, Boolean.toString(follow));
        return own;
    }

    private static void check(String name, String value) {
        switch (name) {
            case POD, CONTAINER -> require(NAME.matcher(value).matches(), name, value, "the name of a " + name);
            case ALL_PODS, ALL_CONTAINERS, PREFIX, FOLLOW, PREVIOUS, TIMESTAMPS ->
                require(List.of("true", "false").contains(value), name, value, "true or false");
            case TAIL_LINES -> require(value.matches("[0-9]{1,18}"), name, value, "a number, 0 or more");
            case LIMIT_BYTES, SINCE_SECONDS ->
                require(value.matches("[1-9][0-9]{0,17}"), name, value, "a number, 1 or more");
            case SINCE_TIME -> require(isTime(value), name, value, "a time such as 2030-01-31T08:00:00Z");
            default ->
                throw new InvalidInputException(
                        "A job's log has no parameter \"%s\". See docs/logs.md.".formatted(Text.oneLine(name)));
        }
    }

    private static boolean isTime(String value) {
        try {
            return OffsetDateTime.parse(value).getYear() > 0;
        } catch (DateTimeParseException e) {
            return false;
        }
    }

    private static void require(boolean holds, String name, String value, String expected) {
        if (!holds) {
            throw new InvalidInputException("%s is \"%s\". Give %s.".formatted(name, Text.oneLine(value), expected));
        }
    }

    private static void refuseBoth(boolean both, String what) {
        if (both) {
            throw new InvalidInputException("The logs were asked for by %s. Give only one of them.".formatted(what));
        }
    }
}
