package fairlead.e2e.cluster;

import fairlead.api.Json;
import fairlead.e2e.host.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import tools.jackson.databind.JsonNode;

/** The etcd of one of the sandbox's clusters, through its JSON gateway. */
record Etcd(String url) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    void compact() throws InterruptedException {
        String revision = Json.text(post("/v3/maintenance/status", "{}").at("/header/revision"));
        post("/v3/kv/compaction", "{\"revision\":%s}".formatted(revision));
    }

    private JsonNode post(String path, String body) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(Duration.ofSeconds(30))
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        try {
            HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200 && !response.body().contains("has been compacted")) {
                throw new SandboxException("etcd at %s refuses %s: %s".formatted(url, path, response.body()));
            }
            return Json.MAPPER.readTree(response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
