package fairlead.e2e.harness;

import static fairlead.e2e.harness.FleetLock.Mode.HEAVY;
import static fairlead.e2e.harness.FleetLock.Mode.LONG_WAIT;
import static fairlead.e2e.harness.FleetLock.Mode.OWN_CLUSTERS;
import static fairlead.e2e.harness.FleetLock.Mode.SHARED;
import static fairlead.e2e.harness.FleetLock.Mode.WHOLE_FLEET;
import static fairlead.e2e.harness.FleetLock.Mode.WHOLE_MACHINE;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.harness.FleetLock.Mode;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("harness")
class FleetLockTest {
    private static final List<Mode> EVERY_MODE = List.of(Mode.values());

    @Test
    void sharedTestsGoFirstAndTheLongestOfThemBeforeTheOthers() {
        assertThat(starters(List.of(), EVERY_MODE)).containsExactly(LONG_WAIT, HEAVY);
        assertThat(starters(List.of(), List.of(SHARED, WHOLE_FLEET, OWN_CLUSTERS, WHOLE_MACHINE)))
                .containsExactly(SHARED);
    }

    @Test
    void noTestPassesTheLimitOnSharedTests() {
        for (Mode mode : List.of(SHARED, LONG_WAIT)) {
            assertThat(starters(nCopies(FleetLock.MAX_SHARED - 1, mode), List.of(SHARED)))
                    .containsExactly(SHARED);
            assertThat(starters(nCopies(FleetLock.MAX_SHARED - 1, mode), EVERY_MODE))
                    .containsExactly(LONG_WAIT, HEAVY);
            assertThat(starters(nCopies(FleetLock.MAX_SHARED, mode), EVERY_MODE))
                    .isEmpty();
            assertThat(starters(nCopies(FleetLock.MAX_SHARED, mode), List.of(SHARED)))
                    .isEmpty();
        }
    }

    @Test
    void heavyTestsHaveALowerLimitAndHoldUpNoLightTestWhileTheyWaitForIt() {
        List<Mode> waiting = List.of(SHARED, HEAVY);

        assertThat(starters(nCopies(FleetLock.MAX_HEAVY - 1, HEAVY), waiting)).containsExactly(HEAVY);
        assertThat(starters(nCopies(FleetLock.MAX_HEAVY, HEAVY), waiting)).containsExactly(SHARED);
    }

    @Test
    void onlyOtherClustersRunBesideATestThatHasTheWholeFleet() {
        assertThat(starters(List.of(WHOLE_FLEET), List.of(WHOLE_FLEET, OWN_CLUSTERS, WHOLE_MACHINE)))
                .containsExactly(OWN_CLUSTERS);
        for (Mode shared : List.of(SHARED, LONG_WAIT, HEAVY)) {
            assertThat(starters(List.of(WHOLE_FLEET), List.of(shared))).isEmpty();
            assertThat(starters(List.of(shared), List.of(WHOLE_FLEET))).isEmpty();
        }
    }

    @Test
    void aTestThatNeedsTheMachineGoesLastAndNothingJoinsIt() {
        assertThat(starters(List.of(), List.of(WHOLE_MACHINE, WHOLE_FLEET))).containsExactly(WHOLE_FLEET);
        assertThat(starters(List.of(), List.of(WHOLE_MACHINE))).containsExactly(WHOLE_MACHINE);
        for (Mode mode : EVERY_MODE) {
            assertThat(starters(List.of(WHOLE_MACHINE), List.of(mode))).isEmpty();
        }
    }

    private static List<Mode> starters(List<Mode> running, List<Mode> waiting) {
        return waiting.stream().filter(mode -> mode.mayStart(running, waiting)).toList();
    }
}
