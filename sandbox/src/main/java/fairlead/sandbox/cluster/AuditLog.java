package fairlead.sandbox.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Every request other than a read or a review's dry run of a pod that one API server has answered, refused ones included. The server logs a request
 * just after it answers, so wait for the last entry you expect before you count.
 */
public final class AuditLog {
    /** In this namespace the log also holds each status of a Job or a Workload. Elsewhere that would slow the benchmarks. */
    public static final String DETAILED_NAMESPACE = "audited";

    /** Pods are logged whole: their names are generated, and their history is what shows how often a job ran. */
    static final String POLICY = """
            apiVersion: audit.k8s.io/v1
            kind: Policy
            omitStages: [RequestReceived]
            omitManagedFields: true
            rules:
            - level: None
              verbs: [get, list, watch, head]
            - level: None
              users: ["system:apiserver"]
            - level: RequestResponse
              resources:
              - resources: [pods, pods/status]
            - level: RequestResponse
              namespaces: [%s]
              resources:
              - {group: batch, resources: [jobs/status]}
              - {group: kueue.x-k8s.io, resources: [workloads/status]}
            - level: Metadata
            """.formatted(DETAILED_NAMESPACE);

    /**
     * One request. What it lacks, such as a subresource, is the empty string.
     *
     * @param token tells apart the tokens of one ServiceAccount
     * @param time when the server had answered
     * @param object the object as the request left it; a missing node unless the policy logs it
     */
    public record Write(
            String user,
            String token,
            String verb,
            String resource,
            String subresource,
            String namespace,
            String name,
            int code,
            Instant time,
            JsonNode object) {

        /** A missing node for anything but a pod. */
        public JsonNode pod() {
            return resource.equals("pods") ? object : Json.MAPPER.missingNode();
        }

        public boolean succeeded() {
            return code / 100 == 2;
        }

        public boolean createdPod() {
            return succeeded() && verb.equals("create") && resource.equals("pods") && subresource.isEmpty();
        }

        @Override
        public String toString() {
            String target = subresource.isEmpty() ? resource : resource + "/" + subresource;
            return "%s %s %s %s %s/%s: %d".formatted(time, user, verb, target, namespace, name, code);
        }
    }

    private final Path file;
    private final List<Write> writes = new ArrayList<>();
    private final List<Write> podReviews = new ArrayList<>();
    private long bytesRead;

    AuditLog(Path file) {
        this.file = file;
    }

    /** All writes so far, in the order they were logged. */
    public synchronized List<Write> writes() {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(bytesRead);
            byte[] fresh = in.readAllBytes();
            int length = fresh.length;
            // The server may be in the middle of a line.
            while (length > 0 && fresh[length - 1] != '\n') {
                length--;
            }
            new String(fresh, 0, length, UTF_8)
                    .lines()
                    .map(AuditLog::parse)
                    .forEach(write -> (write.resource().equals("pods")
                                            && write.name().equals("fairlead-dry-run")
                                    ? podReviews
                                    : writes)
                            .add(write));
            bytesRead += length;
            return List.copyOf(writes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The dry runs of pods so far, which store nothing. */
    public synchronized List<Write> podReviews() {
        var unused = writes();
        return List.copyOf(podReviews);
    }

    public List<Write> since(Instant start) {
        return writes().stream().filter(write -> !write.time().isBefore(start)).toList();
    }

    private static Write parse(String line) {
        JsonNode event = Json.MAPPER.readTree(line);
        JsonNode target = event.path("objectRef");
        JsonNode response = event.path("responseObject");
        boolean isObject = Set.of("Pod", "Job", "Workload").contains(Json.text(response.path("kind")));
        return new Write(
                Json.text(event.at("/user/username")),
                Json.text(event.at("/user/extra/authentication.kubernetes.io~1credential-id/0")),
                Json.text(event.path("verb")),
                Json.text(target.path("resource")),
                Json.text(target.path("subresource")),
                Json.text(target.path("namespace")),
                Json.text(isObject ? response.at("/metadata/name") : target.path("name")),
                event.at("/responseStatus/code").asInt(0),
                Instant.parse(Json.text(event.path("stageTimestamp"))),
                isObject ? response : Json.MAPPER.missingNode());
    }
}
