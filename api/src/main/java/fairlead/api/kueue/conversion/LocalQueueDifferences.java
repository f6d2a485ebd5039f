package fairlead.api.kueue.conversion;

import tools.jackson.databind.node.ObjectNode;

final class LocalQueueDifferences implements Differences {
    @Override
    public void upgrade(ObjectNode queue) {
        Fields.move(queue, "/status/flavorUsage", "/status/flavorsUsage");
        Fields.take(queue, "/status/flavors");
    }

    @Override
    public void downgrade(ObjectNode queue) {
        Fields.move(queue, "/status/flavorsUsage", "/status/flavorUsage");
    }
}
