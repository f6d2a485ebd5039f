package fairlead.e2e.harness;

import static fairlead.e2e.harness.FleetLock.Need.OWN_CLUSTERS;
import static fairlead.e2e.harness.FleetLock.Need.PART_FOR_LONG;
import static fairlead.e2e.harness.FleetLock.Need.PART_OF_THE_FLEET;
import static fairlead.e2e.harness.FleetLock.Need.WHOLE_FLEET;
import static fairlead.e2e.harness.FleetLock.Need.WHOLE_MACHINE;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.harness.FleetLock.Need;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class FleetLockTest {
    @Test
    void sharingTestsGoFirstAndTogetherUpToALimitThatSlowOnesPass() {
        List<Need> everyNeed = List.of(Need.values());

        assertThat(starters(List.of(), everyNeed)).containsExactly(PART_OF_THE_FLEET, PART_FOR_LONG);
        assertThat(starters(Collections.nCopies(FleetLock.SHARING_AT_ONCE - 1, PART_OF_THE_FLEET), everyNeed))
                .containsExactly(PART_OF_THE_FLEET, PART_FOR_LONG);
        assertThat(starters(Collections.nCopies(FleetLock.SHARING_AT_ONCE, PART_OF_THE_FLEET), everyNeed))
                .containsExactly(PART_FOR_LONG);
    }

    @Test
    void onlyOtherClustersRunBesideATestThatHasTheWholeFleet() {
        assertThat(starters(List.of(WHOLE_FLEET), List.of(WHOLE_FLEET, OWN_CLUSTERS, WHOLE_MACHINE)))
                .containsExactly(OWN_CLUSTERS);
        assertThat(starters(List.of(WHOLE_FLEET), List.of(PART_OF_THE_FLEET, PART_FOR_LONG)))
                .isEmpty();
        assertThat(starters(List.of(PART_FOR_LONG), List.of(WHOLE_FLEET))).isEmpty();
        assertThat(starters(List.of(PART_OF_THE_FLEET), List.of(WHOLE_FLEET))).isEmpty();
    }

    @Test
    void aTestThatNeedsTheMachineGoesLastAndNothingJoinsIt() {
        assertThat(starters(List.of(), List.of(WHOLE_MACHINE, WHOLE_FLEET))).containsExactly(WHOLE_FLEET);
        assertThat(starters(List.of(), List.of(WHOLE_MACHINE))).containsExactly(WHOLE_MACHINE);
        for (Need need : Need.values()) {
            assertThat(starters(List.of(WHOLE_MACHINE), List.of(need))).isEmpty();
        }
    }

    private static List<Need> starters(List<Need> running, List<Need> waiting) {
        return waiting.stream().filter(need -> need.mayStart(running, waiting)).toList();
    }
}
