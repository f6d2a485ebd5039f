package fairlead.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedialBackoffTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final RedialBackoff redial = new RedialBackoff();
    private final Random random = new Random(1);

    @Test
    void aDeadManagerBesideAStandbyDoesNotSlowTheSearch() {
        assertThat(waits(40, dial -> dial % 2 == 0)).allMatch(wait -> wait.compareTo(SECOND) < 0);
    }

    @Test
    void anOutageIsBackedOffFromUntilASessionLasts() {
        assertThat(waits(10, dial -> false)).last().matches(wait -> wait.compareTo(SECOND) > 0);
        assertThat(redial.after(Duration.ofMinutes(1), false, random)).isLessThan(SECOND);
    }

    @Test
    void aStandbyThatNeverLeadsIsBackedOffFromToo() {
        assertThat(waits(120, dial -> true)).last().matches(wait -> wait.compareTo(SECOND) > 0);
    }

    private List<Duration> waits(int dials, IntPredicate meetsStandby) {
        return IntStream.range(0, dials)
                .mapToObj(dial -> redial.after(Duration.ZERO, meetsStandby.test(dial), random))
                .toList();
    }
}
