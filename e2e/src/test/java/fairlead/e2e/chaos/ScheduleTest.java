package fairlead.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.chaos.Schedule.Strike;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScheduleTest {
    @Test
    void theSeedFixesTheSchedule() {
        assertThat(Schedule.of(1, Schedule.ROUND))
                .isEqualTo(Schedule.of(1, Schedule.ROUND))
                .isNotEqualTo(Schedule.of(2, Schedule.ROUND));
    }

    @Test
    void oneRoundHasEveryFaultAndUndoesThemAll() {
        for (long seed = 1; seed <= 50; seed++) {
            List<Strike> round = Schedule.of(seed, Schedule.ROUND);

            assertThat(round).map(Strike::fault).contains(Fault.values());
            assertThat(round).map(Strike::end).allMatch(end -> end.compareTo(Schedule.ROUND) < 0);
        }
    }
}
