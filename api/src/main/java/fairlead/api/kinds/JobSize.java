package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import java.nio.charset.StandardCharsets;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * The limits on a job's size. etcd stores 1.5 MiB in one object, and an API server takes 256 KiB of annotations. What
 * is left over is room for the status, whose completed indexes can be long, and for what Fairlead adds.
 */
public final class JobSize {
    public static final int MAX_BYTES = 768 << 10;
    public static final int MAX_ANNOTATION_BYTES = 224 << 10;
    /** Slack for what the API server and later webhooks add after Fairlead's webhook has accepted the job. */
    private static final int ADDED_LATER = 8 << 10;

    /** Also the most that Kubernetes lets an Indexed Job run at once. */
    private static final int MAX_PODS = 100_000;

    private JobSize() {}

    /** For the webhook. Throws {@link InvalidInputException} past a limit. */
    public static void checkSubmitted(JsonNode job, List<PodSetTemplate> templates) {
        check(job, templates, 0);
        long pods = templates.stream().mapToLong(PodSetTemplate::count).sum();
        if (pods > MAX_PODS) {
            throw new InvalidInputException(
                    "It would run %d pods at once, and the limit is %d. Run fewer at a time, or split it."
                            .formatted(pods, MAX_PODS));
        }
    }

    /** Checks a stored job, which may have bypassed the webhook. */
    public static void checkStored(JsonNode job, List<PodSetTemplate> templates) {
        check(job, templates, ADDED_LATER);
    }

    /** A job that is past a limit already may still be edited, if it does not grow. */
    public static void checkEdit(JsonNode before, JsonNode after) {
        if (of(after) > of(before)) {
            checkStored(after, List.of());
        }
    }

    /** The size of a job's spec, labels and annotations as JSON. */
    private static long of(JsonNode job) {
        JsonNode metadata = job.path("metadata");
        return jsonBytes(job.path("spec")) + jsonBytes(metadata.path("labels")) + annotationBytes(metadata);
    }

    private static void check(JsonNode job, List<PodSetTemplate> templates, int slack) {
        String shrink = "Move scripts and data into a ConfigMap, a volume or the image.";
        checkAtMost(MAX_BYTES, slack, of(job), "Its spec, labels and annotations", shrink);
        checkAtMost(
                MAX_ANNOTATION_BYTES,
                slack,
                annotationBytes(job.path("metadata")),
                "Its annotations",
                "Shorten them; kubectl apply adds the whole manifest to them unless it has --server-side.");
        // The Workload stores the templates, and some kinds take them from objects other than the job.
        checkAtMost(
                MAX_BYTES,
                slack,
                templates.stream()
                        .mapToLong(template -> jsonBytes(template.pod()))
                        .sum(),
                "Its pod templates",
                shrink);
        for (PodSetTemplate template : templates) {
            checkAtMost(
                    MAX_ANNOTATION_BYTES,
                    slack,
                    annotationBytes(template.pod().path("metadata")),
                    "The annotations of pod set " + template.name(),
                    "Shorten them.");
        }
    }

    private static void checkAtMost(int limit, int slack, long bytes, String subject, String remedy) {
        if (bytes > limit + slack) {
            throw new InvalidInputException("%s take %d KiB, and the limit is %d KiB. %s"
                    .formatted(subject, (bytes + 1023) >> 10, limit >> 10, remedy));
        }
    }

    /** Counts as the API server does, but skips Fairlead's annotations, which must not push a job past the limit. */
    private static long annotationBytes(JsonNode metadata) {
        return metadata.path("annotations").properties().stream()
                .filter(entry -> !entry.getKey().startsWith(Names.PREFIX))
                .mapToLong(entry -> utf8Bytes(entry.getKey()) + utf8Bytes(Json.text(entry.getValue())))
                .sum();
    }

    /** An API server escapes each of the characters &lt;, &gt; and &amp; as six bytes. */
    private static long jsonBytes(JsonNode node) {
        byte[] json = node.toString().getBytes(StandardCharsets.UTF_8);
        long bytes = json.length;
        for (byte next : json) {
            if (next == '<' || next == '>' || next == '&') {
                bytes += 5;
            }
        }
        return bytes;
    }

    private static long utf8Bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
