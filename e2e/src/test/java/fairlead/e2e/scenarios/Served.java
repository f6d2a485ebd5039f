package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;

import fairlead.e2e.Fleet;
import io.fabric8.kubernetes.client.KubernetesClientException;
import tools.jackson.databind.JsonNode;

/** The manager's aggregated API, which the hub takes a moment to find after each change of leader. */
final class Served {
    private Served() {}

    static void await(Fleet.Cluster hub) {
        eventually(() -> {
            read(hub, "/apis/inspect.fairlead.dev/v1alpha1");
            read(hub, "/apis/visibility.kueue.x-k8s.io/v1beta2");
            read(hub, "/apis/visibility.kueue.x-k8s.io/v1beta1");
        });
    }

    /** Any answer but an object fails as an assertion does, so that it can be waited out. */
    static JsonNode read(Fleet.Cluster hub, String path) {
        try {
            JsonNode answer = Tenant.read(hub, path);
            if (answer.isEmpty()) {
                throw new AssertionError(path + " is not found");
            }
            return answer;
        } catch (KubernetesClientException unavailable) {
            throw new AssertionError(path + " is not served", unavailable);
        }
    }
}
