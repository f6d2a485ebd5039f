package fairlead.manager.core.harness;

import static fairlead.manager.Manifests.yaml;

import fairlead.api.Attempt;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import fairlead.manager.core.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** An agent that a test plays: it says what the test tells it to, and keeps what the core sends it. */
public final class FakeAgent {
    private static final KindSupport JOBS =
            KindSupport.serving(List.of("batch/job")).resuming(List.of("batch/job"));

    public final List<Message> received = new ArrayList<>();
    final long session;
    private final Consumer<Event> core;

    FakeAgent(long session, Consumer<Event> core) {
        this.session = session;
        this.core = core;
    }

    public void inventory(AttemptReport... attempts) {
        inventory(JOBS, attempts);
    }

    public void inventory(KindSupport kinds, AttemptReport... attempts) {
        Resources free = Resources.parse(yaml("{nvidia.com/gpu: 8, pods: 110}"));
        NodeInfo node = NodeInfo.empty("n1", Map.of(), List.of(), free);
        say(new Message.Inventory(kinds, List.of(node), List.of(attempts), List.of()));
    }

    /** A new inventory of these nodes. */
    public void has(List<NodeInfo> nodes, AttemptReport... attempts) {
        say(new Message.Inventory(JOBS, nodes, List.of(attempts), List.of()));
    }

    public void say(NodeInfo node, AttemptReport report) {
        say(new Message.Delta(List.of(node), List.of(), List.of(report)));
    }

    /** The copy in the latest assignment. */
    public ObjectNode copy() {
        return last(Message.Assign.class).job();
    }

    public <T extends Message> T last(Class<T> type) {
        return all(type).reduce((earlier, later) -> later).orElseThrow();
    }

    public void say(AttemptReport report) {
        say(new Message.Delta(List.of(), List.of(), List.of(report)));
    }

    public void say(Message message) {
        core.accept(new Event.Heard(session, message));
    }

    public void hangUp() {
        core.accept(new Event.Closed(session, "connection reset"));
    }

    public List<Attempt> assigned() {
        return all(Message.Assign.class).map(Message.Assign::attempt).toList();
    }

    public List<Message.Remove> removals() {
        return all(Message.Remove.class).distinct().toList();
    }

    public List<String> goodbyes() {
        return all(Message.Goodbye.class).map(goodbye -> goodbye.why().reason()).toList();
    }

    private <T extends Message> Stream<T> all(Class<T> type) {
        return received.stream().filter(type::isInstance).map(type::cast);
    }
}
