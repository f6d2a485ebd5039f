package fairlead.e2e.operators;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.e2e.fixtures.Tenant;
import fairlead.sandbox.Fleet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Stands in for the Ray heads that KubeRay asks about its jobs, as its HTTP proxy. A job ends as its submitter does. */
final class RayDashboard {
    private RayDashboard() {}

    /** Returns the port. */
    static int serve(InetAddress address, Fleet.Cluster cluster) {
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress(address, 0), 0);
            server.createContext("/api/jobs/", exchange -> {
                try (exchange) {
                    String id = exchange.getRequestURI().getPath().split("/", -1)[3];
                    Optional<String> status = statusOf(cluster, id);
                    ObjectNode answer =
                            Json.object().put("status", status.orElse("")).put("stopped", true);
                    exchange.sendResponseHeaders(status.isPresent() ? 200 : 404, 0);
                    exchange.getResponseBody().write(answer.toString().getBytes(UTF_8));
                }
            });
            server.start();
            return server.getAddress().getPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<String> statusOf(Fleet.Cluster cluster, String id) {
        return Tenant.read(cluster, "/apis/ray.io/v1/rayjobs")
                .path("items")
                .valueStream()
                .filter(job -> Json.text(job.at("/status/jobId")).equals(id))
                .map(ObjectKey::of)
                .map(key -> Tenant.read(
                                cluster, "/apis/batch/v1/namespaces/%s/jobs/%s".formatted(key.namespace(), key.name()))
                        .path("status"))
                .filter(JsonNode::isObject)
                .map(submitter -> submitter.path("succeeded").asInt(0) > 0
                        ? "SUCCEEDED"
                        : submitter.path("failed").asInt(0) > 0 ? "FAILED" : "RUNNING")
                .findFirst();
    }
}
