package fairlead.e2e.chaos;

import fairlead.api.Json;
import fairlead.sandbox.cluster.AuditLog.Write;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One write of an Indexed Job's status, and the indexes that it shows as completed. */
record ProgressWrite(String job, Instant time, List<String> indexes) {
    static List<ProgressWrite> in(List<Write> auditLog) {
        return auditLog.stream()
                .filter(write -> write.succeeded() && write.resource().equals("jobs"))
                .filter(write -> write.object().path("status").has("completedIndexes"))
                .map(write -> new ProgressWrite(
                        write.name(),
                        write.time(),
                        expand(Json.text(write.object().at("/status/completedIndexes")))))
                .toList();
    }

    /** Reads a list such as {@code 0-2,5}. */
    private static List<String> expand(String ranges) {
        return Stream.of(ranges.split(",", -1))
                .filter(range -> !range.isEmpty())
                .map(range -> range.split("-", -1))
                .flatMap(ends -> IntStream.rangeClosed(
                                Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .mapToObj(Integer::toString))
                .toList();
    }
}
