package fairlead.manager.lifecycle.model;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.Manifests.job;
import static fairlead.manager.Manifests.patched;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Digests;
import fairlead.api.kinds.ReferencedObjects;
import org.junit.jupiter.api.Test;

class JobDigestTest {
    private static final String WITH_ZERO_VALUES = """
            automountServiceAccountToken: false,
            containers: [{name: main, env: [{name: CPUS, valueFrom: {resourceFieldRef: {divisor: "0"}}}]}]""";

    @Test
    void aDigestThatTheFirstReleaseStoredStillMatches() {
        String hashed = """
                {"template":{"spec":{"containers":[{"env":[{"name":"CPUS","valueFrom":{"resourceFieldRef":{"divisor":"0"}}}],"name":"main"}]}}}""";
        String stored = Digests.sha256(hashed).substring(0, 16);

        assertThat(JobDigest.matches(withPod(WITH_ZERO_VALUES), stored)).isTrue();
        assertThat(JobDigest.matches(withPod("containers: [{name: main}]"), stored))
                .isFalse();
    }

    @Test
    void aNewDigestSeesAMeaningfulFalseButNoRoundTrip() {
        String stored = withPod(WITH_ZERO_VALUES).digest();

        assertThat(JobDigest.matches(withPod(WITH_ZERO_VALUES.replace("divisor: \"0\"", "")), stored))
                .isTrue();
        assertThat(JobDigest.matches(withPod(WITH_ZERO_VALUES.replace("false", "null")), stored))
                .isFalse();
    }

    private static HubJob withPod(String fields) {
        return HubJob.parse(
                JOB, patched(job("train"), "spec: {template: {spec: {%s}}}".formatted(fields)), ReferencedObjects.NONE);
    }
}
