package fairlead.api.inspect;

import java.util.List;

/** An API group that the manager serves. */
public enum ApiGroup {
    INSPECT("inspect.fairlead.dev", "v1alpha1"),
    VISIBILITY("visibility.kueue.x-k8s.io", "v1beta2", "v1beta1");

    private final String id;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> versions;

    ApiGroup(String id, String... versions) {
        this.id = id;
        this.versions = List.of(versions);
    }

    public String id() {
        return id;
    }

    /** The preferred version comes first. */
    public List<String> versions() {
        return versions;
    }
}
