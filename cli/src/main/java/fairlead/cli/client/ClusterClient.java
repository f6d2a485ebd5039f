package fairlead.cli.client;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One cluster's API server, reached with the caller's credentials. Calls block, may come from any thread, and throw
 * {@link CommandException}.
 */
public final class ClusterClient implements AutoCloseable {
    private static final int PAGE_SIZE = 500;
    private static final String JSON = "application/json";
    private static final String METADATA_ONLY = JSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + JSON;

    private final Config config;
    private final Duration timeout;
    private final RequestErrors diagnosis;
    private final HttpClient client;

    public ClusterClient(Target role, Config config, Duration timeout) {
        // Somebody is waiting, and can run the command again.
        config.setRequestRetryBackoffLimit(0);
        config.setConnectionTimeout(Math.toIntExact(timeout.toMillis()));
        config.setUserAgent("fairlead-cli");
        this.config = config;
        this.timeout = timeout;
        diagnosis = new RequestErrors("the %s at %s".formatted(role, address()), role.chooser());
        try {
            client = HttpClientUtils.getHttpClientFactory().newBuilder(config).build();
        } catch (KubernetesClientException | IllegalArgumentException e) {
            throw diagnosis.unusable(e);
        }
    }

    /** Its URL, without any password in it. */
    public String address() {
        return config.getMasterUrl().replaceFirst("//[^/]*@", "//");
    }

    /** The CAs that the kubeconfig names for it, in PEM form; empty if it names none. */
    public String authorities() {
        try {
            if (config.getCaCertData() != null) {
                return new String(Base64.getMimeDecoder().decode(config.getCaCertData()), UTF_8);
            }
            return config.getCaCertFile() == null ? "" : Files.readString(Path.of(config.getCaCertFile()));
        } catch (IOException | IllegalArgumentException e) {
            throw diagnosis.unusable(e);
        }
    }

    /** Whether the kubeconfig has its certificate checked at all. */
    public boolean isVerified() {
        return !config.isTrustCerts();
    }

    /** The resources of one version of a group, without subresources. None if it is not served. */
    public List<ResourceType> served(String group, String version) {
        try {
            return get(ApiPath.of(new ResourceType(group, version, "", "")))
                    .path("resources")
                    .valueStream()
                    .map(found -> new ResourceType(
                            group, version, Json.text(found.path("name")), Json.text(found.path("kind"))))
                    .filter(type -> !type.plural().contains("/"))
                    .toList();
        } catch (CommandException e) {
            if (e.httpCode() == HTTP_NOT_FOUND) {
                return List.of();
            }
            throw e;
        }
    }

    public JsonNode get(ApiPath path) {
        return exchange(path, request(path));
    }

    /** Empty if the object does not exist. That its type is not served is still a failure. */
    public Optional<JsonNode> find(ApiPath path) {
        try {
            return Optional.of(get(path));
        } catch (CommandException e) {
            if (e.exit() == ExitCode.NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public List<JsonNode> list(ApiPath path) {
        List<JsonNode> items = new ArrayList<>();
        forEach(path, items::add);
        return items;
    }

    /** Reads a list page by page, and returns the resourceVersion from which a watch of it can go on. */
    public String forEach(ApiPath path, Consumer<JsonNode> action) {
        return pages(path, JSON, action);
    }

    /** As {@link #forEach}, with items that need hold no more than their metadata. */
    public String forEachMetadata(ApiPath path, Consumer<JsonNode> action) {
        return pages(path, METADATA_ONLY, action);
    }

    public JsonNode post(ApiPath path, JsonNode body) {
        return exchange(path, request(path).post(JSON, body.toString()));
    }

    public JsonNode mergePatch(ApiPath path, JsonNode patch) {
        return exchange(path, request(path).patch("application/merge-patch+json", patch.toString()));
    }

    /** For built-in kinds: it merges lists such as a pod's containers by name. */
    public JsonNode strategicPatch(ApiPath path, JsonNode patch) {
        return exchange(path, request(path).patch("application/strategic-merge-patch+json", patch.toString()));
    }

    /** Deletes the object that was read, and no other that has since taken its name. */
    public void delete(ApiPath path, JsonNode stored) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        options.putObject("preconditions").put("uid", Meta.of(stored).uid());
        try {
            exchange(path, request(path).delete(JSON, options.toString()));
        } catch (CommandException e) {
            if (e.exit() != ExitCode.NOT_FOUND) {
                throw e;
            }
        }
    }

    /**
     * The body of an answer that may never end, such as a log or a watch. It is fetched as fast as it is read, and
     * only the wait for its start has a time limit.
     */
    public InputStream stream(ApiPath path) {
        HttpResponse<InputStream> response =
                send(request(path).setHeader("Accept", JSON + ", */*").forStreaming(), InputStream.class);
        if (response.isSuccessful()) {
            return response.body();
        }
        try (InputStream body = response.body()) {
            throw diagnosis.refused(path, response.code(), new String(body.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw diagnosis.unanswered(e);
        }
    }

    private String pages(ApiPath path, String accept, Consumer<JsonNode> action) {
        JsonNode metadata = Json.object();
        do {
            ApiPath next = path.with("limit", PAGE_SIZE).with("continue", Json.text(metadata.path("continue")));
            JsonNode page = exchange(next, request(next).setHeader("Accept", accept));
            if (!page.has("items")) {
                throw diagnosis.unreadable(path);
            }
            page.path("items").forEach(action);
            metadata = page.path("metadata");
        } while (!Json.text(metadata.path("continue")).isEmpty());
        return Json.text(metadata.path("resourceVersion"));
    }

    private HttpRequest.Builder request(ApiPath path) {
        try {
            return client.newHttpRequestBuilder()
                    .uri(config.getMasterUrl().replaceFirst("/*$", "/") + path)
                    .setHeader("Accept", JSON)
                    .timeout(timeout.toMillis(), MILLISECONDS);
        } catch (IllegalArgumentException e) {
            throw diagnosis.unusable(e);
        }
    }

    private JsonNode exchange(ApiPath path, HttpRequest.Builder request) {
        HttpResponse<byte[]> response = send(request, byte[].class);
        if (!response.isSuccessful()) {
            throw diagnosis.refused(path, response.code(), new String(response.body(), UTF_8));
        }
        try {
            return Json.MAPPER.readTree(response.body());
        } catch (JacksonException e) {
            throw diagnosis.unreadable(path);
        }
    }

    private <T> HttpResponse<T> send(HttpRequest.Builder request, Class<T> type) {
        try {
            return client.sendAsync(request.build(), type).join();
        } catch (CompletionException | KubernetesClientException e) {
            throw diagnosis.unanswered(e);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
