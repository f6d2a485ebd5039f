package fairlead.manager.core.scenarios.fleet;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.JsonLimits;
import fairlead.api.protocol.Message;
import fairlead.api.worker.DiscardOrder;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReportsTest extends CoreFixture {
    private static final Attempt UNKNOWN = new Attempt("not-on-this-hub", 1);

    @Test
    void theAssignedWorkersResultEndsTheJobAndThenItsCopyMayGo() {
        var agent = connect("worker1");
        var attempt = submit();

        agent.say(report(attempt, Phase.ENDED));

        assertThat(JOB.outcome(job()).map(JobKind.Outcome::succeeded)).contains(true);
        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        editJob("metadata: {annotations: {fairlead.dev/keep-finished: 0s}}");
        assertThat(agent.removals()).containsExactly(new Message.Remove(attempt, "ml", false));
    }

    @ParameterizedTest
    @EnumSource(names = {"ENDED", "REJECTED", "INTERRUPTED", "GONE"})
    void aWorkerHasNoSayInAnothersAttempt(Phase phase) {
        var assigned = connect("worker1");
        var other = connect("worker2");
        var attempt = submit();
        assigned.say(report(attempt, Phase.RUNNING));
        var before = workload();

        other.say(report(attempt, phase));
        pass(Duration.ofSeconds(10));

        assertThat(workload()).isEqualTo(before);
        assertThat(JOB.outcome(job())).isEmpty();
        assertThat(assigned.removals()).isEmpty();
    }

    @Test
    void anUnknownCopyIsReportedAndRemovedOnlyWhenAPersonSaysSo() {
        var agent = connect("worker1", report(UNKNOWN, Phase.RUNNING));

        assertThat(Conditions.of(statusOf("worker1")).message("UnknownCopies"))
                .contains("1 running", "fairlead discard worker1")
                .doesNotContain("ml/train");
        assertThat(effects())
                .contains(Effect.Log.ofCluster("worker1", "no Workload accounts for its copy of ml/train"));
        pass(Duration.ofHours(2));
        discard("ml/other", DiscardOrder.FINISHED);
        assertThat(agent.removals()).isEmpty();

        discard("ml/train");
        assertThat(agent.removals()).extracting(Message.Remove::attempt).containsExactly(UNKNOWN);

        agent.say(report(UNKNOWN, Phase.GONE));
        pass(Duration.ofSeconds(3));
        assertThat(registration().annotations()).doesNotContainKey(Names.DISCARD_ANNOTATION);
    }

    @Test
    void anOrderToDiscardThatComesFromABackupDeletesNothing() {
        editWorker("worker1", "metadata: {annotations: {%s: 'former-uid,all'}}".formatted(Names.DISCARD_ANNOTATION));
        var agent = connect("worker1", report(UNKNOWN, Phase.RUNNING));

        pass(Duration.ofSeconds(5));

        assertThat(agent.removals()).isEmpty();
    }

    @Test
    void anUnknownCopyHoldsItsJobUpForAsLongAsItsWorkerIsAway() {
        connect("worker1", report(UNKNOWN, Phase.RUNNING)).hangUp();
        connect("worker2");
        submit();

        pass(Duration.ofMinutes(20));

        assertThat(whyWaits("train").reason()).isEqualTo("EarlierCopyRuns");
    }

    private void discard(String... targets) {
        String order = new DiscardOrder(List.of(targets)).toAnnotation(registration());
        editWorker("worker1", "metadata: {annotations: {%s: '%s'}}".formatted(Names.DISCARD_ANNOTATION, order));
        pass(Duration.ofSeconds(1));
    }

    private Meta registration() {
        return Meta.of(get(HubTypes.WORKER_CLUSTER, ObjectKey.cluster("worker1")));
    }

    @Test
    void aJobWaitsForACopyOfItThatNoWorkloadAccountsForAlsoOnceThatHasEnded() {
        var withCopy = connect("worker1", report(UNKNOWN, Phase.RUNNING));
        connect("worker2");

        submit();

        assertThat(whyWaits("train").message()).contains("Cluster worker1 holds a copy of ml/train");
        withCopy.say(report(UNKNOWN, Phase.ENDED));
        assertThat(whyWaits("train").reason()).isEqualTo("EarlierCopyRuns");

        withCopy.say(report(UNKNOWN, Phase.GONE));
        pass(Duration.ofSeconds(1));
        assertThat(clusterOf("train")).isNotEmpty();
    }

    @Test
    void aWorkloadThatIsDeletedByForceDoesNotStartItsJobASecondTime() {
        var first = connect("worker1");
        var second = connect("worker2");
        var attempt = submit();
        first.say(report(attempt, Phase.RUNNING));

        delete(HubTypes.WORKLOAD, ObjectKey.of(workload()));
        pass(Duration.ofSeconds(10));

        assertThat(workloadConditions().isTrue("Adopted")).isTrue();
        assertThat(first.assigned()).containsExactly(attempt);
        assertThat(second.assigned()).isEmpty();
    }

    @Test
    void anUnknownCopyHoldsNoOtherJobUp() {
        connect("worker1", report(UNKNOWN, Phase.RUNNING));

        submit(gang("other", 1, 1));

        assertThat(clusterOf("other")).isEqualTo("worker1");
    }

    @Test
    void aJobThatNestsTooDeeplyForTheChannelIsNeverSentDownIt() {
        var agent = connect("worker1");
        var job = gang("train", 1, 1);
        job.withObject("/spec" + "/deeper".repeat(JsonLimits.MAX_DEPTH));

        submit(job);

        assertThat(whyWaits("train").message()).contains("nests more than 100 levels");
        assertThat(agent.assigned()).isEmpty();
    }

    @Test
    void theWarningGoesWithTheCopy() {
        var agent = connect("worker1", report(UNKNOWN, Phase.RUNNING));
        assertThat(Conditions.of(statusOf("worker1")).isTrue("UnknownCopies")).isTrue();

        agent.say(report(UNKNOWN, Phase.GONE));

        assertThat(Conditions.of(statusOf("worker1")).has("UnknownCopies")).isFalse();
    }

    @Test
    void anAttemptLaterThanARestoredHubKnowsIsUnknownRatherThanSuperseded() {
        var agent = connect("worker1");
        var stale = submit();
        var later = new Attempt(stale.workloadUid(), 3);

        agent.say(report(later, Phase.RUNNING));

        assertThat(Conditions.of(statusOf("worker1")).isTrue("UnknownCopies")).isTrue();
        assertThat(agent.removals()).extracting(Message.Remove::attempt).containsExactly(stale);
    }

    @ParameterizedTest
    @EnumSource(names = {"RUNNING", "ENDED"})
    void aSupersededAttemptIsStoppedAtOnceAndItsResultIgnored(Phase phase) {
        var first = connect("worker1");
        var second = connect("worker2");
        var attempt = submit();
        first.say(report(attempt, Phase.REJECTED));
        first.say(report(attempt, Phase.GONE));
        first.hangUp();
        assertThat(second.assigned()).containsExactly(new Attempt(attempt.workloadUid(), 2));

        var returned = connect("worker1", report(attempt, phase));
        pass(Timeouts.CORE_TICK);

        assertThat(returned.removals()).containsExactly(new Message.Remove(attempt, "ml", false));
        assertThat(JOB.outcome(job())).isEmpty();
        assertThat(second.removals()).isEmpty();
    }
}
