package fairlead.manager.core.scenarios.fleet;

import static fairlead.manager.core.harness.Samples.hello;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.Manifests;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.core.workers.Probe;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways of losing sight of worker1 after which no timer may start its job on worker2. */
class NoSecondCopyTest extends CoreFixture {
    private static final Duration PAST_THE_TIMEOUT = Duration.ofMinutes(16);
    private static final String REQUEUE = "metadata: {annotations: {fairlead.dev/on-worker-lost: Requeue}}";

    private FakeAgent first;
    private FakeAgent second;
    private Attempt attempt;

    @BeforeEach
    void aJobRunsOnTheFirstWorker() {
        first = connect("worker1");
        second = connect("worker2");
        attempt = submit();
        first.say(report(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(5));
    }

    @Test
    void byDefaultTheJobWaitsAndNamesTheCommandThatMovesIt() {
        first.hangUp();

        assertThatTheJobStays();
        assertThat(workloadConditions().message("WaitingForWorker")).contains("\"fairlead give-up worker1\"");

        editWorker("worker1", "spec: {givenUp: true}");
        pass(Duration.ofSeconds(5));
        assertThat(second.assigned()).hasSize(1);
    }

    @Test
    void aQueuesPolicyThatCannotBeReadCountsAsWait() {
        editQueue(REQUEUE.replace("Requeue", "requeue"));
        first.hangUp();

        assertThatTheJobStays();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CredentialsRejected | The API server rejects the credentials.
            PermissionMissing   | Fairlead's account on the worker may not: get namespaces/kube-system.
            BadKubeConfig       | Secret fairlead-system/worker1 does not exist.
            Unreachable         | The API server answers: HTTP 403 without an API status.
            """)
    void aKubeconfigThatWasRefusedBeforeTheAgentWentStopsTheClock(String reason, String message) {
        editJob(REQUEUE);
        probe(reason, message);
        first.hangUp();

        assertThatTheJobStays();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AGENT      | LeaseNotHeld      | Lease fairlead-system/x is not held: Unauthorized.
            KUBECONFIG | LeaseNotHeld      | Lease fairlead-system/x is not held: Unauthorized.
            AGENT      | WatchBroken       | the watch of pods is down: pods is forbidden: User "a" cannot watch.
            KUBECONFIG | PermissionMissing | Fairlead's account on the worker may not: list nodes.
            """)
    void aRefusalDuringASessionStopsTheClockAlsoForTheNextManager(Link link, String reason, String message) {
        editJob(REQUEUE);
        first.hangUp();
        dial("worker1", link, hello("agent-1", "worker1-uid")).say(new Message.Trouble(new Problem(reason, message)));
        assertThatTheJobStays();

        restartManager();
        second = connect("worker2");

        assertThatTheJobStays();
        assertThat(Conditions.of(statusOf("worker1")).why("AccessDenied")).isEqualTo(new Problem(reason, message));
    }

    @Test
    void anAgentThatTheHubTurnsAwayStopsTheClockUntilItHasReturned() {
        editJob(REQUEUE);
        first.hangUp();
        tell(new Event.TurnedAway("worker1"));
        assertThatTheJobStays();
        assertThat(workloadConditions().message("WaitingForWorker")).contains("CredentialsRejected");
        assertThat(statusOf("worker1").toString()).contains("a token that the hub rejects");

        connect("worker1", report(attempt, Phase.RUNNING)).hangUp();
        pass(PAST_THE_TIMEOUT);

        assertThat(second.assigned()).hasSize(1);
    }

    @Test
    void refusalsWhileTheAgentIsThereDoNotOutlastAWorkerThatThenDies() {
        editJob(REQUEUE);
        tell(new Event.TurnedAway("worker1"));
        probe("CredentialsRejected", "The API server rejects the credentials.");
        assertThat(Conditions.of(statusOf("worker1")).isTrue("Ready")).isTrue();

        first.hangUp();
        probe("Unreachable", "The API server cannot be reached.");
        pass(PAST_THE_TIMEOUT);

        assertThat(second.assigned()).hasSize(1);
    }

    @Test
    void deletingTheRegistrationMovesNothingAndTheMetricsStillShowTheCluster() {
        editJob(REQUEUE);
        unregister("worker1");

        assertThatTheJobStays();
        assertThat(metricsSnapshot().clusters())
                .filteredOn(cluster -> !cluster.ready() && cluster.jobs() == 1)
                .extracting(MetricsSnapshot.Cluster::name)
                .containsExactly("worker1");

        add(HubTypes.WORKER_CLUSTER, "{metadata: {name: worker1}, spec: {givenUp: true}}");
        pass(Duration.ofSeconds(5));
        assertThat(second.assigned()).hasSize(1);
    }

    @Test
    void anotherClusterCannotTakeOverTheNameOfADeletedOneThatHoldsJobs() {
        unregister("worker1");
        pass(Duration.ofSeconds(5));
        restartManager();
        second = connect("worker2");
        register("worker1");
        FakeAgent other = dial("worker1", Link.AGENT, hello("agent-2", "another-uid"));

        assertThat(first.goodbyes()).containsExactly("NotRegistered");
        assertThat(other.goodbyes()).containsExactly("ClusterChanged");
        assertThatTheJobStays();
    }

    @Test
    void aDeletedJobKeepsItsWorkloadWhateverItsQueueSays() {
        editQueue(REQUEUE);
        editJob(REQUEUE.replace("Requeue", "Wait"));
        ObjectKey workload = Meta.of(workload()).key();
        first.hangUp();
        delete(Manifests.JOB.type(), ObjectKey.of(job()));

        pass(PAST_THE_TIMEOUT);

        assertThat(exists(HubTypes.WORKLOAD, workload)).isTrue();
    }

    @Test
    void theCopyOfAJobThatWaitsIsAdoptedIfItsWorkloadIsDeletedByForceMeanwhile() {
        first.hangUp();
        assertThatTheJobStays();
        delete(HubTypes.WORKLOAD, ObjectKey.of(workload()));

        FakeAgent returned = connect("worker1", report(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(5));

        assertThat(returned.removals()).isEmpty();
        assertThat(returned.assigned()).isEmpty();
        assertThat(clusterOf("train")).isEqualTo("worker1");
    }

    private void probe(String reason, String message) {
        tell(new Event.Probed("worker1", Probe.KUBECONFIG, false, new Problem(reason, message)));
    }

    private void assertThatTheJobStays() {
        pass(PAST_THE_TIMEOUT);
        assertThat(workloadConditions().has("Evicted")).isFalse();
        assertThat(second.assigned()).isEmpty();
    }
}
