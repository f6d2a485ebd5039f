package fairlead.manager.core.workloads;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.manager.Manifests;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class JsonCompactorTest {
    private final JsonCompactor compactor = new JsonCompactor();

    @Test
    void keepsContentAndOrder() {
        ObjectNode object = yaml("{z: [1, 2.5, null, true, {}], a: {Aa: Aa, BB: BB}, lists: [[], [[]]]}");
        IntStream.range(0, 100).forEach(i -> object.withObject("/many").put("key" + (100 - i), i));

        assertThat(compactor.compact(object)).isEqualTo(object).hasToString(object.toString());
    }

    @Test
    void sharesWhatTwoJobsHaveInCommon() {
        ObjectNode one = compactor.compact(Manifests.job("one"));
        ObjectNode other = compactor.compact(Manifests.job("other"));

        assertThat(other.get("spec")).isSameAs(one.get("spec"));
        assertThat(other).isEqualTo(Manifests.job("other"));
    }

    @Test
    void whatIsSharedCanBeChangedOnlyInACopy() {
        ObjectNode job = compactor.compact(Manifests.job("one"));

        job.deepCopy().withObject("/spec").put("suspend", true);

        assertThatThrownBy(() -> job.withObject("/spec").put("suspend", true))
                .isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> job.withArray("/spec/template/spec/containers").addObject())
                .isInstanceOf(UnsupportedOperationException.class);
        assertThat(job).isEqualTo(Manifests.job("one"));
    }
}
