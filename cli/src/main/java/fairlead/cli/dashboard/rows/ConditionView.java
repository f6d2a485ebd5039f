package fairlead.cli.dashboard.rows;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A condition, with its time in epoch milliseconds. */
record ConditionView(String type, String status, String reason, String message, long since) {
    static List<ConditionView> allOf(JsonNode object) {
        return object.at("/status/conditions")
                .valueStream()
                .map(condition -> new ConditionView(
                        Json.text(condition.path("type")),
                        Json.text(condition.path("status")),
                        Json.text(condition.path("reason")),
                        Json.text(condition.path("message")),
                        millis(condition.path("lastTransitionTime"))))
                .toList();
    }

    /** 0 for a timestamp that is absent. */
    static long millis(JsonNode timestamp) {
        return Conditions.instant(Json.text(timestamp)).toEpochMilli();
    }
}
