package fairlead.api.kueue.conversion;

import fairlead.api.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

final class ClusterQueueDifferences implements Differences {
    @Override
    public void upgrade(ObjectNode queue) {
        JsonEdits.move(queue, "/spec/cohort", "/spec/cohortName");
        upgradeChecks(queue);
        if (queue.at("/spec/flavorFungibility") instanceof ObjectNode fungibility) {
            renameToMayStopSearch(fungibility, "whenCanBorrow", "Borrow");
            renameToMayStopSearch(fungibility, "whenCanPreempt", "Preempt");
        }
        JsonEdits.take(queue, "/status/pendingWorkloadsStatus");
        JsonEdits.take(queue, "/status/fairSharing/admissionFairSharingStatus");
    }

    @Override
    public void downgrade(ObjectNode queue) {
        JsonEdits.move(queue, "/spec/cohortName", "/spec/cohort");
        JsonEdits.take(queue, "/spec/concurrentAdmissionPolicy");
    }

    /**
     * The plain list replaces a strategy. Having both is no mistake: a manifest with the list, applied a second time, is
     * merged into the strategy that the first time made of it.
     */
    private static void upgradeChecks(ObjectNode queue) {
        JsonNode names = JsonEdits.take(queue, "/spec/admissionChecks");
        if (!names.isEmpty()) {
            ArrayNode rules = queue.withObject("/spec/admissionChecksStrategy").putArray("admissionChecks");
            names.forEach(name -> rules.addObject().set("name", name));
        }
    }

    private static void renameToMayStopSearch(ObjectNode fungibility, String field, String oldWord) {
        if (Json.text(fungibility.path(field)).equals(oldWord)) {
            fungibility.put(field, "MayStopSearch");
        }
    }
}
