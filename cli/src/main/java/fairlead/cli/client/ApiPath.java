package fairlead.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import java.net.URLEncoder;
import java.util.Map;
import java.util.TreeMap;

/** Where a request goes. Every part is escaped, so a name that a user typed stays one name. */
public record ApiPath(ResourceType type, String namespace, String name, String subresource, Map<String, String> query) {
    public static ApiPath of(ResourceType type) {
        return new ApiPath(type, "", "", "", Map.of());
    }

    public static ApiPath of(ResourceType type, ObjectKey key) {
        return of(type).in(key.namespace()).named(key.name());
    }

    /** The empty string stands for all namespaces. */
    public ApiPath in(String namespace) {
        return new ApiPath(type, namespace, name, subresource, query);
    }

    public ApiPath named(String name) {
        if (name.matches("\\.{0,2}|.*[/%].*")) {
            throw new CommandException(
                    ExitCode.USAGE, "\"%s\" cannot be the name of a %s.".formatted(name, type.kind()));
        }
        return new ApiPath(type, namespace, name, subresource, query);
    }

    public ApiPath sub(String subresource) {
        return new ApiPath(type, namespace, name, subresource, query);
    }

    /** Adds a query parameter, unless its value is the empty string. */
    public ApiPath with(String parameter, Object value) {
        Map<String, String> next = new TreeMap<>(query);
        next.put(parameter, value.toString());
        next.values().removeIf(String::isEmpty);
        return new ApiPath(type, namespace, name, subresource, next);
    }

    /** Relative to the server's address. */
    @Override
    public String toString() {
        return (type.group().isEmpty() ? "api/" : "apis/")
                + type.apiVersion()
                + (namespace.isEmpty() ? "" : "/namespaces/" + escape(namespace))
                + (type.plural().isEmpty() ? "" : "/" + type.plural())
                + (name.isEmpty() ? "" : "/" + escape(name))
                + (subresource.isEmpty() ? "" : "/" + subresource)
                + (query.isEmpty() ? "" : "?")
                + query.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + escape(entry.getValue()))
                        .collect(joining("&"));
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
