package fairlead.manager.apiserver;

import fairlead.api.inspect.Route;
import fairlead.api.kube.ObjectKey;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/** What a request's path names. */
sealed interface RequestTarget {
    /** Nothing is unescaped or normalised, so no path can mean one thing to the hub and another here. */
    Pattern RESOURCE_PATH = Pattern.compile("/apis/(?<group>[^/]+)/(?<version>[^/]+)"
            + "(?:/namespaces/(?<namespace>[a-z0-9][-a-z0-9]*))?"
            + "/(?<resource>[a-z]+)(?:/(?<name>[a-z0-9][-a-z0-9.]*)/(?<subresource>[a-z]+))?/?");

    /** Discovery, which every manager answers by itself. */
    record Document(ObjectNode content) implements RequestTarget {}

    record Resource(Route route, String version, ObjectKey key) implements RequestTarget {
        String apiVersion() {
            return route.group().id() + "/" + version;
        }
    }

    /** Throws an {@link ApiError} for what is not served. */
    static RequestTarget of(String method, String path) {
        RequestTarget target =
                Discovery.at(path).<RequestTarget>map(Document::new).orElseGet(() -> resource(path));
        String expected =
                target instanceof Resource resource && resource.route().verb().equals("create") ? "POST" : "GET";
        if (!method.equals(expected)) {
            throw new ApiError(405, "MethodNotAllowed", "%s takes only %s.".formatted(path, expected));
        }
        return target;
    }

    private static Resource resource(String path) {
        Matcher parts = RESOURCE_PATH.matcher(path);
        if (parts.matches()) {
            ObjectKey key = new ObjectKey(part(parts, "namespace"), part(parts, "name"));
            for (Route route : Route.values()) {
                if (route.group().id().equals(parts.group("group"))
                        && route.group().versions().contains(parts.group("version"))
                        && route.resource().equals(parts.group("resource"))
                        && route.subresource().equals(part(parts, "subresource"))
                        && route.isNamespaced() != key.namespace().isEmpty()) {
                    return new Resource(route, parts.group("version"), key);
                }
            }
        }
        throw ApiError.notFound("Fairlead serves nothing at %s. See docs/explain.md for what it does.".formatted(path));
    }

    private static String part(Matcher parts, String name) {
        return Objects.requireNonNullElse(parts.group(name), "");
    }
}
