package fairlead.cli.dashboard.rows;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import java.time.Instant;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One object as the page gets it, in JSON.
 *
 * @param summary goes to every tab
 * @param detail goes only to a tab that asks; empty for all but jobs
 */
public record Row(String key, String summary, String detail) {
    /** An object that cannot be parsed becomes a row with the error. */
    public static Row of(Source source, JsonNode object, Instant now) {
        ObjectKey key = ObjectKey.of(object);
        try {
            return switch (source) {
                case CLUSTERS -> plain(key, Json.tree(ClusterCard.of(object)));
                case COHORTS -> plain(key, Json.tree(QueueCard.ofCohort(object)));
                case QUEUES -> plain(key, Json.tree(QueueCard.ofClusterQueue(object)));
                case LOCAL_QUEUES -> plain(key, Json.tree(QueueCard.ofLocalQueue(object)));
                case JOBS -> job(key, object);
                case MANAGER -> plain(key, lease(object, now));
            };
        } catch (RuntimeException e) {
            return plain(key, Json.object().put("unreadable", Text.cause(e)));
        }
    }

    private static Row plain(ObjectKey key, ObjectNode summary) {
        return new Row(key.toString(), summary.put("key", key.toString()).toString(), "");
    }

    /** The revision tells a tab that the detail it shows is out of date. */
    private static Row job(ObjectKey key, JsonNode workload) {
        String detail = Json.tree(JobDetail.of(workload)).toString();
        ObjectNode summary = Json.tree(JobLine.of(workload)).put("revision", detail.hashCode());
        return new Row(key.toString(), plain(key, summary).summary(), detail);
    }

    /** Timed from when the renewal was seen here, since the manager's clock may differ from this machine's. */
    private static ObjectNode lease(JsonNode lease, Instant now) {
        long seconds = lease.at("/spec/leaseDurationSeconds").asLong(0);
        return Json.object().put("overdueAt", now.plusSeconds(2 * seconds).toEpochMilli());
    }
}
