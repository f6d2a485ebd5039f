package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.AdmissionCheckFixture;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The queue, or its checks, change while a Workload has quota. */
class ChangingChecksTest extends AdmissionCheckFixture {
    @Test
    void aCheckThatIsAddedMustBePassedToo() {
        submit();
        addCheck("audit");
        checks("[{name: dispatch}, {name: budget}, {name: audit}]");

        answer("budget", "state: Ready");

        assertThat(answers()).containsExactly("dispatch=Pending", "audit=Pending", "budget=Ready");
        assertThat(worker.assigned()).isEmpty();
    }

    @Test
    void aCheckThatIsAddedEvictsNoAdmittedJob() {
        var attempt = submit();
        answer("budget", "state: Ready");
        worker.say(report(attempt, Phase.RUNNING));

        addCheck("audit");
        checks("[{name: dispatch}, {name: budget}, {name: audit}]");
        pass(Duration.ofSeconds(10));

        assertThat(worker.removals()).isEmpty();
    }

    @Test
    void aCheckThatIsRemovedIsNotWaitedForAndItsUpdatesDoNotCount() {
        var attempt = submit();
        connect("worker2").has(List.of(node("n1", 8, "booking: b7")));
        answer("budget", "state: Pending, podSetUpdates: [{name: main, nodeSelector: {booking: b7}}]");

        checks("[{name: dispatch}]");

        assertThat(worker.assigned()).containsExactly(attempt);
        assertThat(answers()).containsExactly("dispatch=Ready");
    }

    @Test
    void aCheckThatIsRemovedHasNoMoreSayOverARunningJob() {
        var attempt = submit();
        answer("budget", "state: Ready");
        worker.say(report(attempt, Phase.RUNNING));
        checks("[{name: dispatch}]");

        answer("budget", "state: Rejected");

        assertThat(worker.removals()).isEmpty();
    }

    @Test
    void holdCancelsAReservation() {
        submit();

        editQueue("spec: {stopPolicy: Hold}");
        assertThat(whyWaits("train").message()).startsWith("ClusterQueue fleet is stopped.");
        assertThat(workload().path("status").has("admission")).isFalse();

        editQueue("spec: {stopPolicy: None}");
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
    }

    @Test
    void aCheckThatIsNotActiveStopsItsQueueUntilItIs() {
        submit();

        edit(HubTypes.CHECK, ObjectKey.cluster("budget"), "status: " + ACTIVE.replace("True", "False"));
        assertThat(whyWaits("train").message()).contains("budget, which is not Active");
        assertThat(Conditions.of(statusOf(HubTypes.CLUSTER_QUEUE, "fleet")).reason("Active"))
                .isEqualTo("AdmissionCheckInactive");

        edit(HubTypes.CHECK, ObjectKey.cluster("budget"), "status: " + ACTIVE);
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
    }

    @Test
    void aCheckForProvisioningRequestsIsReportedOnItselfAndOnTheJob() {
        edit(
                HubTypes.CHECK,
                ObjectKey.cluster("budget"),
                "spec: {controllerName: kueue.x-k8s.io/provisioning-request}");
        submit();

        var check = Conditions.of(statusOf(HubTypes.CHECK, "budget"));

        assertThat(check.isTrue("Active")).isFalse();
        assertThat(check.message("Active")).contains("provisioning requests", "spec.elasticPools");
        assertThat(whyWaits("train").message()).isEqualTo(check.message("Active"));
    }

    @Test
    void aJobThatIsDeletedGivesItsReservationBack() {
        setQuota(8);
        submit();
        submit(gang("second", 1, 8));

        delete(Manifests.JOB.type(), new ObjectKey("ml", "train"));

        assertThat(conditionsOf("second").isTrue("QuotaReserved")).isTrue();
    }
}
