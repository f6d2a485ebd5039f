package fairlead.manager.webhook.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LargeReviewsTest {
    @Test
    void twoGoAtATimeHoweverATurnEnds() {
        LargeReviews reviews = new LargeReviews();
        List<Promise<Void>> started = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            reviews.add(() -> {
                Promise<Void> turn = Promise.promise();
                started.add(turn);
                return turn.future();
            });
        }
        assertThat(started).hasSize(2);

        started.get(1).complete();
        started.get(0).fail("timed out");

        assertThat(started).hasSize(4);
    }
}
