package fairlead.api.kueue.conversion;

import tools.jackson.databind.node.ObjectNode;

final class LocalQueueDifferences implements Differences {
    @Override
    public void upgrade(ObjectNode queue) {
        JsonEdits.move(queue, "/status/flavorUsage", "/status/flavorsUsage");
        JsonEdits.take(queue, "/status/flavors");
    }

    @Override
    public void downgrade(ObjectNode queue) {
        JsonEdits.move(queue, "/status/flavorsUsage", "/status/flavorUsage");
    }
}
