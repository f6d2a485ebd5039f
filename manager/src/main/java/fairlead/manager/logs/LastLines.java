package fairlead.manager.logs;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.logs.LineBuffer;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.manager.limits.Thresholds;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The end of the log of a failed job's container. It is stored as a Secret in the manager's namespace, where tenants
 * cannot read, under the Workload's UID, which no tenant can choose.
 *
 * @param source as {@code pod/NAME/CONTAINER}
 */
record LastLines(String source, Buffer text) {
    static final LastLines NONE = new LastLines("", Buffer.buffer());

    /** The Secret's label that holds the job's namespace. */
    static final String LABEL = Names.LAST_LINES_LABEL;

    static ObjectKey key(String managerNamespace, String workloadUid) {
        return new ObjectKey(managerNamespace, "last-lines-" + workloadUid);
    }

    static LastLines parse(JsonNode secret) {
        return new LastLines(Secrets.text(secret, "source"), Buffer.buffer(Secrets.bytes(secret, "log")));
    }

    /** Appends the frame, and keeps only the last bytes. */
    LastLines plus(LogFrame frame) {
        Buffer all = text.copy().appendBytes(frame.bytes());
        return new LastLines(
                frame.source().isEmpty() ? source : frame.source(),
                all.getBuffer(Math.max(0, all.length() - Thresholds.MAX_LAST_LINES_BYTES), all.length()));
    }

    ObjectNode toSecret(String managerNamespace, LogLocation job) {
        ObjectNode secret = ResourceType.SECRET.newObject(key(managerNamespace, job.uid()));
        secret.withObject("/metadata/labels")
                .put(LABEL, job.key().namespace())
                .put(Names.WORKLOAD_UID_LABEL, job.uid());
        secret.put("type", LABEL)
                .put("immutable", true)
                .putObject("data")
                .put("source", Secrets.encode(source))
                .put("log", Base64.getEncoder().encodeToString(text.getBytes()));
        return secret;
    }

    /** Whether the caller named no other pod or container. */
    boolean answers(LogQuery query) {
        return query.get(LogQuery.POD).stream().allMatch(pod -> source.startsWith("pod/" + pod + "/"))
                && query.get(LogQuery.CONTAINER).stream().allMatch(container -> source.endsWith("/" + container));
    }

    List<LogFrame> frames(LogQuery query) {
        List<LogFrame> frames = new ArrayList<>();
        frames.add(LogFrame.ofNote(
                "The job has failed and its pods are out of reach or gone. These are the last lines of %s."
                        .formatted(source)));
        List<String> ignored = Stream.of(
                        LogQuery.TIMESTAMPS,
                        LogQuery.SINCE_SECONDS,
                        LogQuery.SINCE_TIME,
                        LogQuery.PREVIOUS,
                        LogQuery.LIMIT_BYTES)
                .filter(name -> !query.get(name).orElse("false").equals("false"))
                .toList();
        if (!ignored.isEmpty()) {
            frames.add(LogFrame.ofNote(
                    "They are given as they were kept, whatever %s says.".formatted(String.join(" or ", ignored))));
        }
        byte[] tail = tail(query.get(LogQuery.TAIL_LINES).map(Long::parseLong).orElse(Long.MAX_VALUE));
        LineBuffer lines = new LineBuffer(source, query.layout());
        frames.addAll(LogFrame.of(lines.take(tail)));
        frames.addAll(LogFrame.of(lines.rest()));
        return frames;
    }

    private byte[] tail(long lines) {
        int from = text.length();
        for (long left = lines; left > 0 && from > 0; left--) {
            do {
                from--;
            } while (from > 0 && text.getByte(from - 1) != '\n');
        }
        return text.getBytes(from, text.length());
    }
}
