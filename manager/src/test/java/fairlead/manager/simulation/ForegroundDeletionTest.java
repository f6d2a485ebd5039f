package fairlead.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentCore;
import fairlead.agent.core.Call;
import fairlead.api.Attempt;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Client;
import fairlead.manager.simulation.kubernetes.JobController;
import fairlead.manager.simulation.kubernetes.Kube;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/**
 * A copy of one pod is deleted in the foreground while no agent runs. The test plays the garbage collector and the
 * kubelet, because few seeds make them fast enough for the deletion and the failure to share a second.
 */
class ForegroundDeletionTest {
    private static final Duration ONE_SYNC = Duration.ofMillis(400);

    private final Timeline time = new Timeline(1);
    private final ApiServer worker =
            new ApiServer("east", time, Duration.ZERO, (actor, type, before, after) -> new Reply.Ok(after));

    @BeforeEach
    void runACopy() {
        JobController.start(time, worker);
        AgentCore agent = newAgent();
        agent.obey(
                new Message.Assign(new Attempt("workload-uid", 1), HubUsers.job("train", 1, 1, 1, 500), Progress.NONE));
        serve(agent);
        time.run(Duration.ofSeconds(10));
    }

    @Test
    void aCopyThatItsDeletionKillsWithinTheSecondHasNoResult() {
        deleteCopy();
        failPod();
        time.run(ONE_SYNC);

        assertThatItFailedInTheSecondOfItsDeletion();
        assertThat(phaseAfterARestart()).isEqualTo(AttemptReport.Phase.INTERRUPTED);
    }

    @Test
    void aCopyThatFailsAndIsCleanedUpWithinTheSecondKeepsItsResult() {
        failPod();
        time.run(Duration.ofSeconds(1).plus(ONE_SYNC));
        deleteCopy();

        assertThatItFailedInTheSecondOfItsDeletion();
        assertThat(phaseAfterARestart()).isEqualTo(AttemptReport.Phase.ENDED);
    }

    @Test
    void aPodThatIsKilledAfterTheControllerHasSeenTheDeletionIsNotCounted() {
        deleteCopy();
        time.run(ONE_SYNC);
        failPod();
        time.run(Duration.ofSeconds(10));

        assertThat(copy().path("status").has("failed")).isFalse();
        assertThat(phaseAfterARestart()).isEqualTo(AttemptReport.Phase.INTERRUPTED);
    }

    private void assertThatItFailedInTheSecondOfItsDeletion() {
        assertThat(Conditions.of(copy().path("status")).find("Failed").path("lastTransitionTime"))
                .isEqualTo(copy().path("metadata").required("deletionTimestamp"));
    }

    private void deleteCopy() {
        worker.delete(Actor.PERSON, Kube.JOB, copy(), "Foreground");
    }

    private void failPod() {
        ObjectNode pod = worker.all(ResourceType.POD).findFirst().orElseThrow();
        worker.patch(Actor.KUBERNETES, ResourceType.POD, pod, Kube.json("{'status': {'phase': 'Failed'}}"));
        worker.delete(Actor.KUBERNETES, ResourceType.POD, pod, "Background");
    }

    private AttemptReport.Phase phaseAfterARestart() {
        AgentCore agent = newAgent();
        agent.observe(new Change.Stored(Kube.JOB, copy()));
        serve(agent);
        return agent.takeInventory().attempts().get(0).phase();
    }

    private void serve(AgentCore agent) {
        for (List<Call> calls = agent.takeCalls(time.now()); !calls.isEmpty(); calls = agent.takeCalls(time.now())) {
            calls.forEach(call -> agent.replied(call, worker.serve(Actor.AGENT, call.request()), time.now()));
        }
    }

    private ObjectNode copy() {
        return worker.all(Kube.JOB).findFirst().orElseThrow();
    }

    private static AgentCore newAgent() {
        AgentCore agent = new AgentCore(Hub.ORIGIN, JobKinds.BUILT_IN, Client.TIMEOUT);
        agent.setPatchable(Set.of(Kube.JOB));
        return agent;
    }
}
