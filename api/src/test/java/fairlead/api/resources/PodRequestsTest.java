package fairlead.api.resources;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PodRequestsTest {
    @Test
    void containersAddUp() {
        assertCharged("{cpu: 1500m, memory: 1Gi}", """
                containers:
                  - resources: {requests: {cpu: 1, memory: 1Gi}}
                  - resources: {requests: {cpu: 500m}}
                  - name: asks-nothing
                """);
    }

    @Test
    void initContainersRunOneAtATimeAndEachResourceHasItsOwnPeak() {
        assertCharged("{cpu: 4, memory: 8Gi, ephemeral-storage: 2Gi}", """
                initContainers:
                  - resources: {requests: {cpu: 4, memory: 1Gi}}
                  - resources: {requests: {cpu: 3, memory: 8Gi, ephemeral-storage: 1Gi}}
                containers:
                  - resources: {requests: {cpu: 1, memory: 1Gi, ephemeral-storage: 2Gi}}
                """);
    }

    @Test
    void sidecarsRunBesideTheContainers() {
        assertCharged("{cpu: 7}", """
                initContainers:
                  - {restartPolicy: Always, resources: {requests: {cpu: 1}}}
                  - {restartPolicy: Always, resources: {requests: {cpu: 2}}}
                containers:
                  - resources: {requests: {cpu: 4}}
                """);
    }

    @Test
    void anInitContainerRunsBesideOnlyTheSidecarsListedBeforeIt() {
        assertCharged("{cpu: 11}", """
                initContainers:
                  - {restartPolicy: Always, resources: {requests: {cpu: 1}}}
                  - resources: {requests: {cpu: 10}}
                  - {restartPolicy: Always, resources: {requests: {cpu: 2}}}
                containers:
                  - resources: {requests: {cpu: 4}}
                """);
    }

    @Test
    void aLimitStandsInForAMissingRequest() {
        assertCharged("{cpu: 1, nvidia.com/gpu: 8}", """
                containers:
                  - resources: {requests: {cpu: 1}, limits: {cpu: 4, nvidia.com/gpu: 8}}
                """);
    }

    @Test
    void aLimitDoesNotReplaceARequestOfZero() {
        assertCharged("{}", "containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 4}}}]");
    }

    @Test
    void podLevelRequestsReplaceCpuMemoryAndHugePagesOnly() {
        assertCharged("{cpu: 8, memory: 1Gi, hugepages-2Mi: 8Mi, nvidia.com/gpu: 1}", """
                resources: {requests: {cpu: 8, hugepages-2Mi: 8Mi, nvidia.com/gpu: 4}}
                containers:
                  - resources: {requests: {cpu: 1, memory: 1Gi, hugepages-2Mi: 2Mi, nvidia.com/gpu: 1}}
                """);
    }

    @Test
    void aMissingPodLevelRequestTakesTheContainersTotalBeforeThePodLimit() {
        assertCharged("{cpu: 1, memory: 4Gi}", """
                resources: {limits: {cpu: 8, memory: 4Gi}}
                containers:
                  - resources: {requests: {cpu: 1}}
                """);
    }

    @Test
    void overheadComesOnTopOfEverything() {
        assertCharged("{cpu: 2250m, memory: 120Mi}", """
                overhead: {cpu: 250m, memory: 120Mi}
                resources: {requests: {cpu: 2}}
                containers:
                  - resources: {requests: {cpu: 1}}
                """);
    }

    @Test
    void hugeRequestsDoNotWrapAround() {
        var pod = yaml("containers: [{resources: {requests: {memory: 7Ei}}}, {resources: {requests: {memory: 7Ei}}}]");

        assertThat(PodRequests.of(pod).get("memory")).isEqualTo(Long.MAX_VALUE);
    }

    private static void assertCharged(String expected, String podSpec) {
        assertThat(PodRequests.of(yaml(podSpec))).isEqualTo(Resources.parse(yaml(expected)));
    }
}
