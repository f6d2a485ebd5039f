package fairlead.manager.core.scenarios.fleet;

import static fairlead.manager.core.harness.Samples.hello;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.harness.CoreFixture;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionsTest extends CoreFixture {
    @Test
    void anAgentGetsOrdersOnlyAfterItsInventory() {
        var attempt = submit();
        var agent = dial("worker1", Link.AGENT, hello("agent-1", "worker1-uid"));
        pass(Duration.ofSeconds(2));
        assertThat(agent.received).containsExactly(WELCOME);

        agent.inventory();

        assertThat(agent.assigned()).containsExactly(attempt);
    }

    @Test
    void anAgentTakesOverFromTheKubeconfigWithoutRestartingAJob() {
        var kubeconfig = dial("worker1", Link.KUBECONFIG, hello("in-process", "worker1-uid"));
        kubeconfig.inventory();
        var attempt = submit();
        kubeconfig.say(report(attempt, Phase.RUNNING));

        var agent = connect("worker1", report(attempt, Phase.RUNNING));

        assertThat(kubeconfig.goodbyes()).containsExactly("Superseded");
        assertThat(statusOf("worker1").path("link").asString()).isEqualTo("Agent");
        assertThat(agent.received).containsExactly(WELCOME);
    }

    @ParameterizedTest
    @EnumSource(names = {"AGENT", "KUBECONFIG"})
    void nobodyElseDisplacesAConnectedAgent(Link link) {
        var first = connect("worker1");

        var second = dial("worker1", link, hello("agent-2", "worker1-uid"));
        var attempt = submit();

        assertThat(second.received)
                .containsExactly(
                        new Message.Goodbye(new Problem("AgentConnected", "Another agent is connected as worker1.")));
        assertThat(first.assigned()).containsExactly(attempt);
    }

    @Test
    void aSecondAgentIsWelcomeOnceTheFirstHasGone() {
        connect("worker1").hangUp();

        assertThat(dial("worker1", Link.AGENT, hello("agent-2", "worker1-uid")).received)
                .containsExactly(WELCOME);
    }

    @Test
    void anAgentThatReconnectsReplacesItsOldSessionWhichThenCountsForNothing() {
        var old = connect("worker1");
        var fresh = connect("worker1");

        old.say(new Message.Trouble(new Problem("WatchBroken", "Old news.")));
        old.hangUp();
        var attempt = submit();

        assertThat(old.goodbyes()).containsExactly("Superseded");
        assertThat(fresh.assigned()).containsExactly(attempt);
    }

    @Test
    void anAssignmentThatMayHaveBeenLostIsRepeatedInTheNextSession() {
        var old = connect("worker1");
        var attempt = submit();
        old.hangUp();

        assertThat(connect("worker1").assigned()).containsExactly(attempt);
    }

    @Test
    void anUnregisteredClusterIsRefused() {
        assertThat(connect("stranger").goodbyes()).containsExactly("NotRegistered");
    }

    @Test
    void anotherProtocolVersionIsRefusedAndTheClusterSaysWhy() {
        var agent = dial("worker1", Link.AGENT, new Message.Hello(2, "agent-1", "worker1-uid", "", ""));
        var why = new Problem("Incompatible", "The agent speaks protocol 2 and the manager 1. Upgrade the older one.");

        assertThat(agent.received).containsExactly(new Message.Goodbye(why));
        assertThat(Conditions.of(statusOf("worker1")).why("Ready")).isEqualTo(why);
    }

    @Test
    void aClusterRegisteredTwiceIsUsedUnderItsFirstNameOnly() {
        connect("worker1");

        var twin = dial("worker2", Link.AGENT, hello("agent-2", "worker1-uid"));

        assertThat(twin.goodbyes()).containsExactly("RegisteredTwice");
        assertThat(Conditions.of(statusOf("worker2")).message("Ready"))
                .isEqualTo("worker2 is the same cluster as worker1. Remove one of the two registrations.");
        assertThat(Conditions.of(statusOf("worker1")).isTrue("Ready")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNameCannotMoveToAnotherClusterWhileJobsAreAssignedToIt(boolean managerRestarts) {
        var agent = connect("worker1");
        agent.say(report(submit(), Phase.RUNNING));
        assertThat(statusOf("worker1").path("clusterId").asString()).isEqualTo("worker1-uid");
        agent.hangUp();
        if (managerRestarts) {
            restartManager();
        }

        var other = dial("worker1", Link.AGENT, hello("agent-2", "other-uid"));
        other.inventory();

        assertThat(other.received).hasSize(1);
        assertThat(other.goodbyes()).containsExactly("ClusterChanged");
        assertThat(workloadConditions().isTrue("Evicted")).isFalse();
    }

    @Test
    void aNameWithoutJobsMayMoveToAnotherCluster() {
        connect("worker1").hangUp();

        assertThat(dial("worker1", Link.AGENT, hello("agent-2", "other-uid")).received)
                .containsExactly(WELCOME);
    }

    @Test
    void givingAClusterUpFreesItsNameForAnotherAsTheRefusalPromises() {
        var agent = connect("worker1");
        var attempt = submit();
        agent.say(report(attempt, Phase.RUNNING));

        agent.hangUp();
        editWorker("worker1", "spec: {givenUp: true}");
        pass(Duration.ofSeconds(5));
        editWorker("worker1", "spec: {givenUp: false}");
        var other = dial("worker1", Link.AGENT, hello("agent-2", "other-uid"));
        other.inventory();

        assertThat(other.assigned()).containsExactly(new Attempt(attempt.workloadUid(), 2));
    }

    @Test
    void anAgentThatCannotSeeItsClusterGetsNoJobs() {
        connect("worker1").say(new Message.Trouble(new Problem("WatchBroken", "The agent cannot see the worker.")));
        var second = connect("worker2");

        var attempt = submit();

        assertThat(second.assigned()).containsExactly(attempt);
        assertThat(Conditions.of(statusOf("worker1")).reason("Ready")).isEqualTo("WatchBroken");
    }

    @ParameterizedTest
    @ValueSource(strings = {"spec: {cordon: true}", "spec: {cost: 1}"})
    void theWorkerClustersSpecSteersJobsAway(String edit) {
        connect("worker1");
        var second = connect("worker2");
        editWorker("worker1", edit);

        var attempt = submit();

        assertThat(second.assigned()).containsExactly(attempt);
    }
}
