package fairlead.e2e.chaos;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.sandbox.cluster.AuditLog.Write;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Replays the hub's audit log to find how many pods held quota after each write. Every pod of a run takes one CPU. */
final class AdmissionHistory {
    private record Change(long version, Instant time, String workload, int pods) {}

    private AdmissionHistory() {}

    /**
     * The quota in use after each write. Writes are ordered by resourceVersion, since the audit log's times can differ
     * from the order of storing.
     */
    static List<UsageSample> usage(List<Write> hubWrites) {
        Map<String, Integer> held = new HashMap<>();
        List<UsageSample> usage = new ArrayList<>();
        int total = 0;
        for (Change change : changes(hubWrites)) {
            int added = change.pods() - held.getOrDefault(change.workload(), 0);
            held.put(change.workload(), change.pods());
            total += added;
            if (added > 0) {
                usage.add(new UsageSample(change.time(), total, change.workload()));
            }
        }
        return usage;
    }

    private static List<Change> changes(List<Write> hubWrites) {
        List<Change> changes = new ArrayList<>();
        long latest = 0;
        for (Write write : hubWrites) {
            if (!write.resource().equals("workloads") || !write.subresource().equals("status")) {
                continue;
            }
            JsonNode workload = write.object();
            if (write.succeeded() && !workload.isMissingNode()) {
                long version = Long.parseLong(Json.text(workload.at("/metadata/resourceVersion")));
                latest = Math.max(latest, version);
                changes.add(new Change(version, write.time(), write.name(), podsHeld(workload)));
            } else if (write.code() >= 500) {
                // The write may have landed and given the quota back. The Workload's next write shows whether it did.
                changes.add(new Change(latest, write.time(), write.name(), 0));
            }
        }
        changes.sort(Comparator.comparingLong(Change::version));
        return changes;
    }

    private static int podsHeld(JsonNode workload) {
        JsonNode status = workload.path("status");
        return !status.has("admission") || Conditions.of(status).isTrue("Finished")
                ? 0
                : status.at("/admission/podSetAssignments/0/count").asInt(0)
                        - status.at("/reclaimablePods/0/count").asInt(0);
    }
}
