package fairlead.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.chaos.FaultSchedule.ScheduledFault;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("harness")
class FaultScheduleTest {
    @Test
    void theSeedFixesTheSchedule() {
        assertThat(FaultSchedule.of(1, FaultSchedule.ROUND))
                .isEqualTo(FaultSchedule.of(1, FaultSchedule.ROUND))
                .isNotEqualTo(FaultSchedule.of(2, FaultSchedule.ROUND));
    }

    @Test
    void oneRoundHasEveryFaultAndUndoesThemAll() {
        for (long seed = 1; seed <= 50; seed++) {
            List<ScheduledFault> round = FaultSchedule.of(seed, FaultSchedule.ROUND);

            assertThat(round).map(ScheduledFault::fault).contains(Fault.values());
            assertThat(round).map(ScheduledFault::end).allMatch(end -> end.compareTo(FaultSchedule.ROUND) < 0);
        }
    }
}
