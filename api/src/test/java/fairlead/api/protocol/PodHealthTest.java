package fairlead.api.protocol;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PodHealthTest {
    private static final String WAITS_FOR_INIT = "containerStatuses: [{state: {waiting: {reason: PodInitializing}}}]";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status: {conditions: [{type: Ready, status: 'True'}]}",
                "spec: {schedulingGates: [{name: example.com/data}]}",
                "status: {initContainerStatuses: [{state: {running: {}}}], " + WAITS_FOR_INIT + "}",
                "status: {containerStatuses: [{state: {terminated: {}}}, {ready: true, state: {running: {}}}]}"
            })
    void aPodThatIsReadyGatedInitializingOrPartlyFinishedIsHealthy(String pod) {
        assertThat(PodHealth.isWell(yaml(pod))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status: {phase: Pending}",
                "status: {containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}",
                "status: {containerStatuses: [{ready: false, state: {running: {}}}]}",
                "status: {containerStatuses: [{ready: true, state: {running: {}}}, {state: {waiting: {}}}]}",
                "status: {initContainerStatuses: [{restartCount: 4, state: {running: {}}}], " + WAITS_FOR_INIT + "}",
                "status: {initContainerStatuses: [{ready: true, state: {running: {}}}], " + WAITS_FOR_INIT + "}"
            })
    void aPodThatCannotStartOrFailsItsProbeIsUnhealthy(String pod) {
        assertThat(PodHealth.isWell(yaml(pod))).isFalse();
    }
}
