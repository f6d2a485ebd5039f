package fairlead.manager.login;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.config.AccessProvider;
import fairlead.manager.queues.Resolved;
import fairlead.runtime.kube.OptionalWatches.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Matches a ClusterProfile with the operator's providers. Of the profile, only a provider's {@code cluster} is used. */
record ClusterProfiles(List<AccessProvider> providers) {
    static final ResourceType TYPE =
            new ResourceType("multicluster.x-k8s.io", "v1alpha1", "clusterprofiles", "ClusterProfile");

    /** Empty while it is not known whether the profile exists. A known profile stays in use while its watch is down. */
    Optional<Resolved<KubeconfigSource>> resolve(ObjectKey key, Optional<? extends JsonNode> profile, State watch) {
        if (providers.isEmpty()) {
            return Optional.of(fault(
                    key,
                    "needs an access provider, and the manager has none. Add one to"
                            + " multiKueue.clusterProfile.accessProviders in its Configuration."));
        }
        if (profile.isPresent()) {
            return Optional.of(match(key, profile.get()));
        }
        return watch instanceof State.Pending ? Optional.empty() : Optional.of(fault(key, whyMissing(watch)));
    }

    private static String whyMissing(State watch) {
        if (watch instanceof State.Faulty faulty) {
            return "cannot be read: %s. Check its CRD, and apply deploy/manager-rbac.yaml.".formatted(faulty.why());
        }
        return watch instanceof State.Absent
                ? "cannot exist, since the hub does not serve %s. Install that CRD.".formatted(TYPE.qualifiedPlural())
                : "does not exist. Create it, or name another in spec.clusterSource.clusterProfileRef.";
    }

    /** As in Kueue, the Configuration's order decides, and accessProviders overrides the older credentialProviders. */
    private Resolved<KubeconfigSource> match(ObjectKey key, JsonNode profile) {
        Map<String, JsonNode> offered = new LinkedHashMap<>();
        for (String field : List.of("credentialProviders", "accessProviders")) {
            profile.path("status")
                    .path(field)
                    .forEach(entry -> offered.put(Json.text(entry.path("name")), entry.path("cluster")));
        }
        for (AccessProvider provider : providers) {
            JsonNode cluster = offered.get(provider.name());
            if (cluster != null) {
                return new Resolved.Found<>(new KubeconfigSource.Profile(key, cluster, provider));
            }
        }
        return fault(
                key,
                ("lists %s in status.accessProviders, and the manager has %s. Have the profile's controller list one of"
                                + " those, or add a provider to multiKueue.clusterProfile.accessProviders.")
                        .formatted(
                                offered.isEmpty() ? "nothing" : Text.few(offered.keySet(), ", "),
                                Text.few(
                                        providers.stream()
                                                .map(AccessProvider::name)
                                                .toList(),
                                        ", ")));
    }

    private static Resolved<KubeconfigSource> fault(ObjectKey key, String predicate) {
        return Resolved.broken("BadClusterProfile", "ClusterProfile %s %s".formatted(key, predicate));
    }
}
