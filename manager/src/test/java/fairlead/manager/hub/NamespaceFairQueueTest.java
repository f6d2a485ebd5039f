package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.manager.core.effects.Effect;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamespaceFairQueueTest {
    @Test
    void aBurstInOneNamespaceDelaysAnotherByOneWriteAndKeepsItsOwnOrder() {
        var queue = new NamespaceFairQueue();
        Stream.of(
                        new ObjectKey("going", "a"),
                        new ObjectKey("going", "b"),
                        new ObjectKey("going", "c"),
                        new ObjectKey("ml", "a"))
                .forEach(key -> queue.add(new Effect.Write(Request.delete(HubTypes.WORKLOAD, key, "uid"), key)));

        assertThat(Stream.generate(queue::remove)
                        .limit(4)
                        .map(write -> write.request().key().toString()))
                .containsExactly("going/a", "ml/a", "going/b", "going/c");
        assertThat(queue.isEmpty()).isTrue();
    }
}
