package fairlead.manager.lifecycle.model;

import static fairlead.manager.Manifests.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.ObjectKey;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkloadNameTest {
    @Test
    void isTheNameThatKueueWouldGive() {
        // printf 'Job\nbatch\ntrain\nuid-1' | sha1sum
        assertThat(key("train", "uid-1")).isEqualTo(new ObjectKey("ml", "job-train-a6870"));
    }

    @Test
    void twoLongNamesThatDifferInTheLastCharacterGetDistinctValidNames() {
        assertThat(List.of(
                        key("a".repeat(62) + "x", "uid-1").name(),
                        key("a".repeat(62) + "y", "uid-1").name()))
                .doesNotHaveDuplicates()
                .allMatch(name -> name.matches("job-a{62}[xy]-[0-9a-f]{5}"));
    }

    @Test
    void namesThatDifferOnlyBeyondTheCutStayDistinct() {
        assertThat(List.of(
                        key("a".repeat(252) + "x", "uid-1").name(),
                        key("a".repeat(252) + "y", "uid-1").name()))
                .doesNotHaveDuplicates()
                .allMatch(name -> name.length() == 253);
    }

    @Test
    void aJobCreatedAgainUnderItsNameGetsAnotherWorkload() {
        assertThat(key("train", "uid-2")).isNotEqualTo(key("train", "uid-1"));
    }

    private static ObjectKey key(String name, String uid) {
        return HubJob.workloadKey(JOB.type(), new ObjectKey("ml", name), uid);
    }
}
