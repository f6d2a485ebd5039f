package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Reply;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.core.harness.AdmissionCheckFixture;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionChecksTest extends AdmissionCheckFixture {
    @Test
    void whileACheckIsPendingQuotaIsReservedAndNoCopyIsMade() {
        setQuota(8);
        submit();
        submit(gang("second", 1, 8));

        assertThat(whyWaits("second").reason()).isEqualTo("WaitingForQuota");
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
        assertThat(workloadConditions().isTrue("Admitted")).isFalse();
        assertThat(workloadConditions().message("Admitted")).endsWith("are Ready: budget");
        assertThat(answers()).containsExactly("dispatch=Pending", "budget=Pending");
        assertThat(clusterOf("train")).isEmpty();
        assertThat(worker.assigned()).isEmpty();
    }

    @Test
    void theClusterIsChosenOnceEveryCheckIsReady() {
        addCheck("audit");
        checks("[{name: dispatch}, {name: budget}, {name: audit}]");
        var attempt = submit();
        answer("budget", "state: Ready");
        worker.has(List.of(node("n1", 0, "")));
        var other = connect("worker2");
        assertThat(other.assigned()).isEmpty();

        answer("audit", "state: Ready");

        assertThat(other.assigned()).containsExactly(attempt);
        assertThat(workloadConditions().isTrue("Admitted")).isTrue();
        assertThat(answers()).containsExactly("dispatch=Ready", "audit=Ready", "budget=Ready");
    }

    @Test
    void aJobThatHasPassedKeepsItsQuotaAcrossARestartAndSaysThatItWaitsForRoom() {
        worker.has(List.of(node("n1", 0, "")));
        var attempt = submit();
        answer("budget", "state: Ready");
        pass(Duration.ofSeconds(4));
        assertThat(workloadConditions().reason("Admitted")).isEqualTo("WaitingForCapacity");

        restartManager();

        assertThat(connect("worker1").assigned()).containsExactly(attempt);
    }

    @Test
    void retryGivesTheQuotaBackUntilTheTimeThatTheCheckAskedFor() {
        submit();
        answer("budget", "state: Retry, message: later, requeueAfterSeconds: 30");

        assertThat(workloadConditions().why("Evicted"))
                .isEqualTo(new Problem("AdmissionCheck", "AdmissionCheck budget answered Retry: \"later\"."));
        assertThat(workload().at("/status/requeueState/requeueAt").asString()).isEqualTo("2030-01-01T12:00:30Z");
        assertThat(workloadConditions().isTrue("Requeued")).isFalse();
        assertThat(answers()).contains("budget=Pending");

        restartManager();
        connect("worker1");
        pass(Duration.ofSeconds(29));
        assertThat(workloadConditions().reason("QuotaReserved")).isEqualTo("BackingOff");

        pass(Duration.ofSeconds(1));
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
        assertThat(workloadConditions().isTrue("Requeued")).isTrue();
    }

    @Test
    void aJobThatFitsNoClusterOnceItsChecksAreReadyGivesItsQuotaBack() {
        connect("worker2");
        submit();
        answer("budget", "state: Ready, podSetUpdates: [{name: main, nodeSelector: {zone: nowhere}}]");

        pass(Duration.ofSeconds(12));

        assertThat(workloadConditions().reason("QuotaReserved")).isEqualTo("BackingOff");
        assertThat(workloadConditions().message("QuotaReserved")).contains("zone=nowhere", "with every node empty");
    }

    @Test
    void theBackoffForFittingNoClusterGrowsAndSpendsNoRetryOfWaitForPodsReady() {
        connect("worker2");
        submit();

        for (int minutes : List.of(1, 2)) {
            answer("budget", "state: Ready, podSetUpdates: [{name: main, nodeSelector: {zone: nowhere}}]");
            pass(Duration.ofMinutes(minutes));
            assertThat(workloadConditions().reason("QuotaReserved")).isEqualTo("BackingOff");
            pass(Duration.ofSeconds(12));
            assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
        }

        assertThat(workload().at("/status/requeueState/count").isMissingNode()).isTrue();
    }

    @Test
    void retryWithoutADelayIsNoTightLoop() {
        submit();
        answer("budget", "state: Retry");
        assertThat(workloadConditions().isTrue("QuotaReserved")).isFalse();

        pass(Duration.ofSeconds(2));
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();
    }

    @Test
    void retriesInARowAreCounted() {
        submit();
        for (int retries = 1; retries <= 2; retries++) {
            answer("budget", "state: Retry");
            pass(Duration.ofSeconds(2));
            assertThat(state("budget").path("retryCount").asInt()).isEqualTo(retries);
        }
        answer("budget", "state: Ready");

        worker.say(report(worker.assigned().get(0), Phase.GONE));

        assertThat(answers()).contains("budget=Pending");
        assertThat(state("budget").has("retryCount")).isFalse();
    }

    @Test
    void retryStopsARunningJobWhichHoldsItsQuotaUntilItIsGone() {
        var attempt = start("state: Ready");

        answer("budget", "state: Retry");
        pass(Duration.ofSeconds(10));
        assertThat(worker.removals()).containsExactly(new Message.Remove(attempt, "ml", true));
        assertThat(workloadConditions().isTrue("QuotaReserved")).isTrue();

        worker.say(report(attempt, Phase.GONE));
        pass(Duration.ofSeconds(10));
        assertThat(answers()).containsExactly("dispatch=Pending", "budget=Pending");
        assertThat(worker.assigned()).containsExactly(attempt);
    }

    @Test
    void rejectedDeactivatesTheWorkloadUntilSomeoneActivatesIt() {
        submit();
        answer("budget", "state: Rejected, message: overspent");

        assertThat(workload().at("/spec/active").asBoolean(true)).isFalse();
        assertThat(workloadConditions().reason("Evicted")).isEqualTo("DeactivatedDueToAdmissionCheck");
        assertThat(whyWaits("train").message()).contains("budget answered Rejected: \"overspent\"", "spec.active");

        editWorkload("spec: {active: true}");
        answer("budget", "state: Ready");
        assertThat(worker.assigned()).hasSize(1);
    }

    @Test
    void aManagerThatDiesInTheMiddleOfADeactivationLeavesTheCauseToItsSuccessor() {
        var attempt = start("state: Ready");
        fail(request -> request.body().at("/spec/active").isBoolean(), new Reply.Unknown("timed out"));
        answer("budget", "state: Rejected");
        assertThat(workloadConditions().has("Evicted")).isFalse();
        answer("budget", "state: Ready");

        stopFailing();
        restartManager();

        assertThat(connect("worker1", report(attempt, Phase.RUNNING)).removals())
                .hasSize(1);
        assertThat(workloadConditions().reason("Evicted")).isEqualTo("DeactivatedDueToAdmissionCheck");
        assertThat(workloadConditions().has("DeactivationTarget")).isFalse();
    }

    @Test
    void podSetUpdatesCountInTheFitAndReachTheCopy() {
        var booked = node("n1", 8, "booking: b7");
        var other = connect("worker2");
        other.has(List.of(NodeInfo.empty(
                "n1", booked.labels(), List.of(new NodeTaint("booked", "", "NoSchedule")), booked.free())));
        submit();

        answer("budget", """
                state: Ready, podSetUpdates: [{name: main, labels: {cost: lab}, annotations: {ticket: t1},
                  nodeSelector: {booking: b7}, tolerations: [{key: booked, operator: Exists}]}]""");

        var pod = other.copy().at("/spec/template");
        assertThat(Json.strings(pod.at("/metadata/labels"))).containsEntry("cost", "lab");
        assertThat(Json.strings(pod.at("/metadata/annotations"))).containsEntry("ticket", "t1");
        assertThat(pod.at("/spec/nodeSelector")).isEqualTo(yaml("booking: b7"));
        assertThat(pod.at("/spec/tolerations")).containsExactly(yaml("{key: booked, operator: Exists}"));
    }

    @ParameterizedTest
    @CsvSource({"metadata, labels", "metadata, annotations", "spec, nodeSelector"})
    void anUpdateNeverOverwritesWhatTheAuthorWrote(String part, String field) {
        worker.has(List.of(node("n1", 8, "zone: a"), node("n2", 8, "zone: b")));
        submit(gang("train", 1, 8, "spec: {template: {%s: {%s: {zone: a}}}}".formatted(part, field)));

        answer("budget", "state: Ready, podSetUpdates: [{name: main, %s: {zone: b}}]".formatted(field));

        assertThat(worker.assigned()).isEmpty();
        assertThat(whyWaits("train").message())
                .startsWith("An admission check wants another value for zone than pod set main has.");
    }

    @Test
    void aCheckAppliesOnlyOnItsFlavors() {
        add(HubTypes.FLAVOR, "metadata: {name: paid}");
        editQueue("""
                spec:
                  admissionChecksStrategy: {admissionChecks: [{name: dispatch}, {name: budget, onFlavors: [paid]}]}
                  resourceGroups:
                  - coveredResources: [nvidia.com/gpu]
                    flavors:
                    - {name: any, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}
                    - {name: paid, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}
                """);

        var free = submit(gang("free", 1, 4));
        submit(gang("train", 1, 4));

        assertThat(worker.assigned()).containsExactly(free);
        assertThat(answers()).containsExactly("dispatch=Pending", "budget=Pending");
    }

    @Test
    void onTheHubTheJobIsResumedOnceItsCheckIsReadyWithItsUpdates() {
        checks("[{name: budget}]");
        submit(gang("train", 1, 8, "spec: {managedBy: null}"));
        assertThat(job().at("/spec/suspend").asBoolean()).isTrue();

        answer("budget", "state: Ready, podSetUpdates: [{name: main, nodeSelector: {booking: b7}}]");

        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        assertThat(job().at("/spec/template/spec/nodeSelector")).isEqualTo(yaml("booking: b7"));
        assertThat(answers()).containsExactly("budget=Ready");
        assertThat(worker.assigned()).isEmpty();
    }

    private Attempt start(String answer) {
        var attempt = submit();
        answer("budget", answer);
        worker.say(report(attempt, Phase.RUNNING));
        return attempt;
    }
}
