package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.queues.HubTypes;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DefaultQueuesTest {
    private final DefaultQueues queues = new DefaultQueues("fairlead-system");

    @Test
    void aNamespaceCountsWhileItHasAQueueNamedDefault() {
        queues.markListed();
        store("ml", "default");
        store("vision", "default");
        store("speech", "batch");
        delete("ml", "batch");
        delete("vision", "default");

        assertThat(queues.namespaces()).contains(Set.of("ml"));
    }

    @Test
    void theSystemNamespacesNeverCount() {
        queues.markListed();
        store("kube-system", "default");
        store("fairlead-system", "default");

        assertThat(queues.namespaces()).contains(Set.of());
    }

    @Test
    void halfAListIsNoAnswer() {
        store("ml", "default");

        assertThat(queues.namespaces()).isEmpty();
    }

    private void store(String namespace, String name) {
        queues.apply(new Change.Stored(
                HubTypes.LOCAL_QUEUE, HubTypes.LOCAL_QUEUE.newObject(new ObjectKey(namespace, name))));
    }

    private void delete(String namespace, String name) {
        queues.apply(new Change.Deleted(HubTypes.LOCAL_QUEUE, new ObjectKey(namespace, name), "uid"));
    }
}
