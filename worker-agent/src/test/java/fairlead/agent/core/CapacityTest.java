package fairlead.agent.core;

import static fairlead.api.kube.ResourceType.NODE;
import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class CapacityTest extends Bench {
    @BeforeEach
    void oneNodeWithEightGpus() {
        see(NODE, node("n1"));
    }

    @Test
    void roomIsAllocatableLessEveryBoundPodWhoeverOwnsIt() {
        see(POD, pod("theirs", "n1"));
        see(POD, ownPod("ours", "n1"));
        see(POD, pod("unbound", ""));
        see(POD, pod("elsewhere", "n2"));

        assertThat(core.takeInventory().nodes())
                .extracting(NodeRoom::free)
                .containsExactly(Resources.parse(yaml("{nvidia.com/gpu: 4, pods: 108}")));
    }

    @Test
    void aPodSeenBeforeItsNodeCounts() {
        see(POD, pod("early", "n2"));
        see(NODE, node("n2"));

        assertThat(freeGpus()).containsExactly(8L, 6L);
    }

    @Test
    void aTerminatingPodKeepsItsRoomUntilItIsGone() {
        var pod = terminating(pod("slow", "n1"));
        see(POD, pod("slow", "n1"));
        see(POD, pod);
        assertThat(freeGpus()).containsExactly(6L);

        seeDeleted(POD, pod);
        assertThat(freeGpus()).containsExactly(8L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Succeeded", "Failed"})
    void aFinishedPodTakesNoRoom(String phase) {
        see(POD, pod("done", "n1"));
        see(POD, changed(pod("done", "n1"), "status: {phase: %s}".formatted(phase)));

        assertThat(freeGpus()).containsExactly(8L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"spec: {unschedulable: true}", "status: {conditions: [{type: Ready, status: Unknown}]}"})
    void aNodeThatTakesNoPodsIsWithdrawn(String change) {
        core.takeInventory();

        see(NODE, changed(node("n1"), change));

        assertThat(core.takeDelta()).contains(new Message.Delta(List.of(), List.of("n1"), List.of()));
    }

    @Test
    void heartbeatsOfNodesAndPodsSendNothing() {
        see(POD, pod("theirs", "n1"));
        core.takeInventory();

        see(NODE, changed(node("n1"), "status: {images: []}"));
        see(POD, changed(pod("theirs", "n1"), "status: {phase: Running}"));

        assertThat(core.takeDelta()).isEmpty();
    }

    @Test
    void aBindingMovesAPodFromUnboundToItsNodeInOneMessage() {
        running();
        see(POD, ownPod("a", ""));
        assertThat(report().unbound())
                .as("pods that do not exist yet count too")
                .containsExactly(entry("main", 3));

        see(POD, ownPod("a", "n1"));

        var delta = core.takeDelta().orElseThrow();
        assertThat(delta.attempts().get(0).unbound()).containsExactly(entry("main", 2));
        assertThat(delta.nodes().get(0).free().get("nvidia.com/gpu")).isEqualTo(6);
    }

    @Test
    void aTerminatingPodsReplacementNeedsRoomOfItsOwn() {
        running();

        see(POD, terminating(ownPod("a", "n1")));

        assertThat(report().unbound()).containsExactly(entry("main", 3));
    }

    @Test
    void aCopyWhosePodsAreTurnedDownIsStalledAndSaysWhy() {
        running();
        see(POD, ownPod("a", ""));
        assertThat(report().stalled()).isFalse();

        see(POD, turnedDown("a"));

        assertThat(report().stalled()).isTrue();
        assertThat(report().note()).isEqualTo("pod a is unschedulable: no volume");
    }

    @Test
    void aCopyWithABoundPodIsNotStalled() {
        running();
        see(POD, turnedDown("a"));
        see(POD, ownPod("b", "n1"));

        assertThat(report().stalled()).isFalse();
    }

    @Test
    void aCopyThatHasDoneWorkIsNotStalled() {
        see(JOB.type(), changed(running(), "status: {failed: 1}"));
        see(POD, turnedDown("a"));

        assertThat(report().stalled()).isFalse();
    }

    private ObjectNode turnedDown(String name) {
        return changed(
                ownPod(name, ""),
                "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no volume}]}");
    }

    private List<Long> freeGpus() {
        return core.takeInventory().nodes().stream()
                .map(node -> node.free().get("nvidia.com/gpu"))
                .toList();
    }
}
