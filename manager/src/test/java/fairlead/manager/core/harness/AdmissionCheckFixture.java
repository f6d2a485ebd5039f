package fairlead.manager.core.harness;

import static fairlead.manager.Manifests.patched;

import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** The queue has a second admission check, budget, whose controller the test plays. */
public abstract class AdmissionCheckFixture extends CoreFixture {
    public static final String ACTIVE = "{conditions: [{type: Active, status: 'True'}]}";

    public FakeAgent worker;

    @BeforeEach
    void theQueueHasAnotherControllersCheck() {
        addCheck("budget");
        checks("[{name: dispatch}, {name: budget}]");
        worker = connect("worker1");
    }

    public void addCheck(String name) {
        add(
                HubTypes.CHECK,
                "{metadata: {name: %s}, spec: {controllerName: example.com/%s}, status: %s}"
                        .formatted(name, name, ACTIVE));
    }

    public void checks(String rules) {
        editQueue("spec: {admissionChecksStrategy: {admissionChecks: %s}}".formatted(rules));
    }

    public void answer(String check, String fields) {
        String patch = "{lastTransitionTime: '%s', %s}".formatted(Conditions.timestamp(now()), fields);
        List<JsonNode> states = states().map(state -> state.equals(state(check)) ? patched(state, patch) : state)
                .toList();
        editWorkload("status: {admissionChecks: %s}".formatted(states));
    }

    public JsonNode state(String check) {
        return states().filter(state -> state.path("name").asString().equals(check))
                .findFirst()
                .orElseThrow();
    }

    /** As in {@code budget=Pending}. */
    public List<String> answers() {
        return states().map(state -> state.path("name").asString() + "="
                        + state.path("state").asString())
                .toList();
    }

    private Stream<JsonNode> states() {
        return workload().at("/status/admissionChecks").valueStream();
    }
}
