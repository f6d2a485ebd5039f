package fairlead.manager.config;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * A credential plugin that the operator allows the manager to run for the ClusterProfiles that list this name.
 *
 * @param exec the plugin, in the form of a kubeconfig's {@code exec}
 */
public record AccessProvider(String name, JsonNode exec) {
    private static final String SECTION = "multiKueue.clusterProfile";
    private static final List<String> VERSIONS =
            List.of("client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1");

    /** The providers of a Configuration whose keys and types have been checked, in the order of preference. */
    static List<AccessProvider> allIn(JsonNode document, String subject) {
        JsonNode section = document.at("/multiKueue/clusterProfile");
        boolean hasOlderName = !section.path("credentialsProviders").isEmpty();
        if (hasOlderName && !section.path("accessProviders").isEmpty()) {
            throw new InvalidInputException(
                    "%s sets both accessProviders and credentialsProviders in %s. List every provider in the first."
                            .formatted(subject, SECTION));
        }
        String key = hasOlderName ? "credentialsProviders" : "accessProviders";
        List<AccessProvider> providers = new ArrayList<>();
        for (JsonNode entry : section.path(key)) {
            var provider = new AccessProvider(Json.text(entry.path("name")), entry.path("execConfig"));
            provider.check(providers, "%s cannot use %s.%s[%d]".formatted(subject, SECTION, key, providers.size()));
            providers.add(provider);
        }
        return List.copyOf(providers);
    }

    private void check(List<AccessProvider> earlier, String where) {
        require(!name.isEmpty(), where, "it has no name. Give it the name that the ClusterProfiles list.");
        require(
                earlier.stream().noneMatch(other -> other.name.equals(name)),
                where,
                "an earlier provider has its name. Keep one of the two.");
        require(!Json.text(exec.path("command")).isEmpty(), where, "it has no execConfig.command. Name the plugin.");
        require(
                VERSIONS.contains(Json.text(exec.path("apiVersion"))),
                where,
                "its execConfig.apiVersion is missing or unknown. Use %s.".formatted(String.join(" or ", VERSIONS)));
        require(
                exec.path("env")
                        .valueStream()
                        .allMatch(variable -> Json.text(variable.path("name")).matches("[^=]+")),
                where,
                "a variable in its execConfig.env has no usable name. Give it one, without '='.");
        require(
                Set.of("", "Never", "IfAvailable", "Always").contains(Json.text(exec.path("interactiveMode"))),
                where,
                "its execConfig.interactiveMode is unknown. Use Never.");
    }

    private static void require(boolean met, String where, String fault) {
        if (!met) {
            throw new InvalidInputException(where + ": " + fault);
        }
    }

    /** Leaves out the arguments and the environment, which may hold credentials. */
    @Override
    public String toString() {
        return "access provider " + name;
    }
}
