package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.ObjectKey;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AssignmentsInFlightTest extends Scene {
    @Test
    void twoJobsBeforeTheNextReportDoNotGetTheSameGpus() {
        worker("a", nodes(1).gpusEach(8));

        var jobs = List.of(submit(pods(1).gpusEach(8)), submit(pods(1).gpusEach(8)));

        assertThat(jobs).extracting(Job::cluster).containsExactly("a", "waits");
    }

    @Test
    void aReportThatDoesNotShowThePodsYetFreesNothing() {
        worker("a", nodes(1).gpusEach(8));
        assertThat(submit(pods(1).gpusEach(8)).cluster()).isEqualTo("a");

        report("a", nodes(1).gpusEach(8));

        assertThat(submit(pods(1).gpusEach(1)).cluster()).isEqualTo("waits");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aPodIsCountedOnceWhetherItIsBoundOrNot(int bound) {
        worker("a", nodes(1).gpusEach(8));
        var first = submit(pods(2).gpusEach(2));

        first.stillUnbound(2 - bound);
        report("a", nodes(1).gpusEach(8 - 2 * bound));

        assertThat(submit(pods(1).gpusEach(5)).cluster()).isEqualTo("waits");
        assertThat(submit(pods(1).gpusEach(4)).cluster()).isEqualTo("a");
    }

    @Test
    void aPodThatIsCrowdedOutForAMomentKeepsWhatIsLeftOfItsNode() {
        worker("a", nodes(1).gpusEach(4));
        assertThat(submit(pods(1).gpusEach(4)).cluster()).isEqualTo("a");

        report("a", nodes(1).gpusEach(3));

        assertThat(submit(pods(1).gpusEach(2)).cluster()).isEqualTo("waits");
    }

    @Test
    void aJobThatEndsBeforeItIsBoundGivesItsRoomBack() {
        worker("a", nodes(1).gpusEach(8));
        var first = submit(pods(1).gpusEach(8));
        var second = submit(pods(1).gpusEach(8));
        assertThat(second.cluster()).isEqualTo("waits");

        first.end();

        assertThat(second.cluster()).isEqualTo("a");
    }

    @Test
    void aNewLeaderCountsAnAdmissionThatItReadsBeforeTheClustersReport() {
        scheduler.setClaim(
                new ObjectKey("ml", "earlier"),
                held("a", "8", pods(1).gpusEach(8).build()));
        worker("a", nodes(1).gpusEach(8));

        assertThat(submit(pods(1).gpusEach(1)).cluster()).isEqualTo("waits");
    }
}
