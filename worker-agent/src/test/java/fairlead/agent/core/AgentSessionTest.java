package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.Connectivity.WatchStatus;
import fairlead.agent.limits.Timeouts;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Change;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class AgentSessionTest {
    private static final JobKind JOB = AgentHarness.JOB;
    private static final Message.Hello HELLO =
            new Message.Hello(Message.VERSION, "agent", "worker-uid", "v1.34.0", "test");
    private static final Message.Welcome WELCOME = new Message.Welcome("hub-1", 2, true);
    private static final WatchStatus OPEN = WatchStatus.OPEN;
    private static final WatchStatus RELISTING = new WatchStatus(true, false, Optional.of("too old"), true);
    private static final WatchStatus BROKEN = new WatchStatus(true, false, Optional.of("connection refused"));
    private static final Connectivity HEALTHY = connectivity(Optional.empty(), OPEN, false);
    private static final KindSupport ONLY_JOBS = new KindSupport(
            List.of(JOB.name()),
            JobKinds.BUILT_IN.names().stream()
                    .filter(kind -> !kind.equals(JOB.name()))
                    .toList(),
            Map.of());
    private static final Reply ALLOWED = new Reply.Ok(AgentHarness.yaml("status: {allowed: true}"));

    private Instant now = Instant.parse("2030-01-01T12:00:00Z");
    private final AgentSession session =
            new AgentSession(WELCOME, JobKinds.BUILT_IN, AgentHarness.REQUEST_TIMEOUT, now);

    @BeforeEach
    void attach() {
        session.attach(HELLO, WELCOME);
    }

    @Test
    void nothingIsReportedOrObeyedUntilTheRightToPatchIsKnown() {
        session.reviewed(tick(HEALTHY).reviews().get(0), AgentHarness.NO_ANSWER, now);
        assign();
        assertThat(tick(HEALTHY))
                .isEqualTo(new AgentSession.Decisions(List.of(), List.of(), List.of(), List.of(), List.of()));

        now = now.plusSeconds(1);
        session.reviewed(tick(HEALTHY).reviews().get(0), ALLOWED, now);
        var decisions = tick(HEALTHY);

        assertThat(decisions.calls()).isEmpty();
        assertThat(decisions.messages()).hasExactlyElementsOfTypes(Message.Inventory.class);
        assertThat(session.notReady()).isEmpty();
    }

    @Test
    void aLastingFaultIsReportedOnceAndItsEndBringsAnInventory() {
        sync();
        var broken = connectivity(Optional.empty(), BROKEN, false);
        assertThat(tick(broken).messages()).isEmpty();

        now = now.plusSeconds(4);

        assertThat(tick(broken).messages()).hasExactlyElementsOfTypes(Message.Trouble.class);
        assertThat(tick(broken).messages()).isEmpty();
        assertThat(session.notReady().orElseThrow()).contains("connection refused");
        assertThat(tick(HEALTHY).messages()).hasExactlyElementsOfTypes(Message.Inventory.class);
    }

    @Test
    void theWorkerStaysInReachWhileARelistAdvancesButNotForEver() {
        sync();
        var relisting = connectivity(Optional.empty(), RELISTING, false);
        now = now.plusSeconds(60);
        session.observe(new Change.Stored(ResourceType.NODE, AgentHarness.node("n1")));

        assertThat(tick(relisting).messages()).hasExactlyElementsOfTypes(Message.Delta.class);

        now = now.plus(Timeouts.RELIST);
        assertThat(tick(relisting).messages()).hasExactlyElementsOfTypes(Message.Trouble.class);
    }

    @Test
    void aWorkerThatWasOutOfReachReturnsOnlyAfterItsRelist() {
        sync();
        now = now.plusSeconds(4);
        assertThat(tick(connectivity(Optional.empty(), BROKEN, false)).messages())
                .hasExactlyElementsOfTypes(Message.Trouble.class);

        assertThat(tick(connectivity(Optional.empty(), RELISTING, false)).messages())
                .doesNotHaveAnyElementsOfTypes(Message.Inventory.class);
        assertThat(tick(HEALTHY).messages()).hasExactlyElementsOfTypes(Message.Inventory.class);
    }

    @Test
    void noRequestIsMadeWithoutTheLease() {
        sync();
        assign();

        assertThat(tick(connectivity(Optional.of("its renewal is late"), OPEN, false))
                        .calls())
                .isEmpty();
        assertThat(tick(HEALTHY).calls()).hasSize(1);
    }

    @Test
    void changesMergeWhileTheLinkIsCongested() {
        sync();
        for (String node : List.of("n1", "n2")) {
            session.observe(new Change.Stored(ResourceType.NODE, AgentHarness.node(node)));
            assertThat(tick(connectivity(Optional.empty(), OPEN, true)).messages())
                    .isEmpty();
        }

        assertThat(tick(HEALTHY).messages())
                .singleElement()
                .isInstanceOfSatisfying(
                        Message.Delta.class, delta -> assertThat(delta.nodes()).hasSize(2));
    }

    @Test
    void theInventoryWaitsForAResultThatIsInDoubt() {
        sync();
        session.attach(HELLO, WELCOME);
        ObjectNode copy = Copies.withAttemptLabels(JOB, AgentHarness.prepared(), "hub-1", AgentHarness.ATTEMPT);
        copy.withObject("/metadata")
                .put("uid", "copy-uid")
                .put("resourceVersion", "9")
                .put("deletionTimestamp", now.toString());
        copy.set(
                "status",
                AgentHarness.yaml(
                        "conditions: [{type: Failed, status: 'True', lastTransitionTime: '%s'}]".formatted(now)));
        session.observe(new Change.Stored(JOB.type(), copy));

        var waiting = tick(HEALTHY);
        session.replied(waiting.calls().get(0), AgentHarness.COMPACTED, now);

        assertThat(waiting.messages()).isEmpty();
        assertThat(tick(HEALTHY).messages())
                .singleElement()
                .isInstanceOfSatisfying(
                        Message.Inventory.class,
                        inventory -> assertThat(inventory.attempts())
                                .map(AttemptReport::phase)
                                .containsExactly(Phase.ENDED));
    }

    @Test
    void onlyTheSameHubUnderNoOlderLeaderResumesASession() {
        assertThat(session.canResume(new Message.Welcome("hub-1", 3, true))).isTrue();
        assertThat(session.canResume(new Message.Welcome("hub-1", 1, true))).isFalse();
        assertThat(session.canResume(new Message.Welcome("hub-2", 2, true))).isFalse();
    }

    private void sync() {
        session.reviewed(tick(HEALTHY).reviews().get(0), ALLOWED, now);
        assertThat(tick(HEALTHY).messages()).hasExactlyElementsOfTypes(Message.Inventory.class);
    }

    private void assign() {
        session.obey(new Message.Assign(AgentHarness.ATTEMPT, AgentHarness.prepared(), Progress.NONE));
    }

    private AgentSession.Decisions tick(Connectivity connectivity) {
        session.tick(connectivity, ONLY_JOBS, now);
        return session.decide(connectivity, now);
    }

    private static Connectivity connectivity(Optional<String> leaseTrouble, WatchStatus pods, boolean congested) {
        return new Connectivity(Optional.empty(), leaseTrouble, OPEN, pods, OPEN, OPEN, congested);
    }
}
