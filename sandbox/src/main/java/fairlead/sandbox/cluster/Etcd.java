package fairlead.sandbox.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.sandbox.host.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The etcd of one of the sandbox's clusters, through its JSON gateway. */
public record Etcd(String url) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    void compact() throws InterruptedException {
        String revision = Json.text(post("/v3/maintenance/status", "{}").at("/header/revision"));
        post("/v3/kv/compaction", "{\"revision\":%s}".formatted(revision));
    }

    /** The value as the API server has encoded it. */
    public byte[] get(String key) throws InterruptedException {
        JsonNode found = post(
                "/v3/kv/range", Json.object().put("key", key.getBytes(UTF_8)).toString());
        if (!found.has("kvs")) {
            throw new SandboxException("etcd at %s has no key %s.".formatted(url, key));
        }
        return Base64.getDecoder().decode(Json.text(found.at("/kvs/0/value")));
    }

    /** Writes straight to etcd in one transaction, bypassing the API server. */
    public void put(Map<String, byte[]> values) throws InterruptedException {
        ObjectNode transaction = Json.object();
        values.forEach((key, value) -> transaction
                .withArrayProperty("success")
                .addObject()
                .putObject("requestPut")
                .put("key", key.getBytes(UTF_8))
                .put("value", value));
        post("/v3/kv/txn", transaction.toString());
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
