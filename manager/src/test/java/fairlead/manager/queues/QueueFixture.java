package fairlead.manager.queues;

import static fairlead.manager.Manifests.patched;

import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.Manifests;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.node.ObjectNode;

/** A cache that starts with a working chain of queue objects, one of each type, for a test to break. */
abstract class QueueFixture {
    static final ObjectKey BATCH = new ObjectKey("ml", "batch");

    final ObjectCache objects = new ObjectCache();

    @BeforeEach
    void addTheQueues() {
        Manifests.queues().forEach(objects::apply);
    }

    QueueCatalog catalog() {
        return new QueueCatalog(objects, QueueingPolicy.DEFAULT);
    }

    void add(ResourceType type, String manifest) {
        objects.apply(Manifests.stored(type, manifest));
    }

    void patch(ResourceType type, String patch) {
        objects.apply(new Change.Stored(type, patched(the(type), patch)));
    }

    void delete(ResourceType type) {
        objects.apply(new Change.Deleted(type, ObjectKey.of(the(type)), ""));
    }

    private ObjectNode the(ResourceType type) {
        return objects.list(type).iterator().next();
    }
}
