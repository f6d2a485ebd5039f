package fairlead.agent.core.pods;

import static fairlead.api.kube.ResourceType.POD;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.agent.core.Call;
import fairlead.api.kube.ObjectKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** For tests of pods that do not start, on a worker that serves the events which the test gives it. */
abstract class EventsHarness extends AgentHarness {
    static final String NO_SECRET = "Secret \"hf-token\" does not exist in namespace ml. Create it there.";

    /** The worker's events, of which it serves those that a request selects. */
    final List<ObjectNode> events = new ArrayList<>();

    void runningWithAllButOnePod() {
        running();
        see(POD, ownPod("b", "n1"));
        see(POD, ownPod("c", "n1"));
    }

    /** Plays the API server from now until this many seconds have passed. Returns the second of each request. */
    List<Integer> serveFor(int seconds) {
        List<Integer> asked = new ArrayList<>();
        for (int second = 0; second <= seconds; second++) {
            pass(Duration.ofSeconds(second == 0 ? 0 : 1));
            for (List<Call> calls = calls(); !calls.isEmpty(); calls = calls()) {
                for (Call call : calls) {
                    assertThat(call.request()).hasToString("list Event " + new ObjectKey("ml", ""));
                    String selector = call.request().parameters().get("fieldSelector");
                    answer(
                            call,
                            listOf(events.stream()
                                    .filter(event -> selects(selector, event))
                                    .toArray(ObjectNode[]::new)));
                    asked.add(second);
                }
            }
        }
        return asked;
    }

    private static boolean selects(String selector, ObjectNode event) {
        return Stream.of(selector.split(",")).allMatch(term -> {
            String[] sides = term.split("!?=", 2);
            return event.at("/" + sides[0].replace('.', '/')).asString().equals(sides[1]) != term.contains("!=");
        });
    }

    ObjectNode event(String kind, String name, String uid, String reason, String message) {
        var event = yaml("{type: Warning, lastTimestamp: '2030-01-01T12:00:01Z'}")
                .put("reason", reason)
                .put("message", message);
        event.putObject("involvedObject").put("kind", kind).put("name", name).put("uid", uid);
        events.add(event);
        return event;
    }

    ObjectNode mounting() {
        return waiting("containerStatuses", "ContainerCreating", "");
    }

    ObjectNode waiting(String list, String reason, String message) {
        var pod = changed(
                ownPod("a", "n1"),
                "{spec: {volumes: [{name: v, secret: {secretName: hf-token}}]}, status: {phase: Pending}}");
        pod.withArray("/status/" + list)
                .addObject()
                .withObject("/state/waiting")
                .put("reason", reason)
                .put("message", message);
        return pod;
    }

    ObjectNode started() {
        return changed(mounting(), "status: {phase: Running, containerStatuses: [{state: {running: {}}}]}");
    }

    void assertMissing(String note) {
        assertThat(report().lacking()).isTrue();
        assertThat(report().note()).isEqualTo(note);
    }

    void assertNothingMissing() {
        assertThat(report().lacking()).isFalse();
        assertThat(report().note()).doesNotContain("does not exist");
    }
}
