package fairlead.manager.queues;

import static fairlead.manager.Manifests.patched;

import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.Manifests;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.node.ObjectNode;

/** A shelf that starts with a working chain of queue objects, one of each type, for a test to break. */
abstract class QueueFixture {
    static final ObjectKey BATCH = new ObjectKey("ml", "batch");

    final ObjectCache shelf = new ObjectCache();

    @BeforeEach
    void stock() {
        Manifests.queues().forEach(shelf::apply);
    }

    QueueCatalog catalog() {
        return new QueueCatalog(shelf, QueueingPolicy.DEFAULT);
    }

    void add(ResourceType type, String manifest) {
        shelf.apply(Manifests.stored(type, manifest));
    }

    void patch(ResourceType type, String patch) {
        shelf.apply(new Change.Stored(type, patched(the(type), patch)));
    }

    void delete(ResourceType type) {
        shelf.apply(new Change.Deleted(type, ObjectKey.of(the(type)), ""));
    }

    private ObjectNode the(ResourceType type) {
        return shelf.list(type).iterator().next();
    }
}
