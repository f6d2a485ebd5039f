package fairlead.api.fairness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairQueueTest {
    private final FairQueue<String> queue = new FairQueue<>(item -> item.split("/", -1)[0]);

    @Test
    void aFloodDelaysAnotherNamespaceByOneItemAndKeepsItsOwnOrder() {
        queue.addAll(List.of("flood/a", "flood/b", "flood/c", "ml/a"));

        assertThat(queue.take(10)).containsExactly("flood/a", "ml/a", "flood/b", "flood/c");
        assertThat(queue.isEmpty()).isTrue();
    }

    @Test
    void anUrgentLaneGoesFirstButLeavesEveryFourthTurn() {
        IntStream.range(0, 3).forEach(i -> queue.add("ml/tidy" + i, 2));
        IntStream.range(0, 7).forEach(i -> queue.add("ml/" + i, 0));

        assertThat(queue.take(10))
                .containsExactly(
                        "ml/0", "ml/1", "ml/2", "ml/tidy0", "ml/3", "ml/4", "ml/5", "ml/tidy1", "ml/6", "ml/tidy2");
    }

    @Test
    void anItemWaitsOnceInTheLaneThatItWasLastGiven() {
        queue.addAll(List.of("ml/a", "ml/b", "ml/c", "ml/b"));
        queue.add("ml/a", 1);

        assertThat(queue.take(10)).containsExactly("ml/b", "ml/c", "ml/a");
    }

    @Test
    void aNamespaceThatIsPassedOverKeepsItsPlace() {
        queue.addAll(List.of("full/a", "ml/a", "ml/b"));

        assertThat(queue.poll("ml"::equals)).contains("ml/a");
        assertThat(queue.poll("other"::equals)).isEmpty();
        assertThat(queue.take(10)).containsExactly("full/a", "ml/b");
    }

    @Test
    void removingTheLastItemLeavesNothing() {
        queue.add("ml/a", 3);
        queue.remove("ml/absent");
        assertThat(queue.stream()).containsExactly("ml/a");

        queue.remove("ml/a");

        assertThat(queue.isEmpty()).isTrue();
    }
}
