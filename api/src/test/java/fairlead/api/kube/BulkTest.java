package fairlead.api.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import fairlead.api.Json;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class BulkTest {
    private static final String ENV = "/spec/containers/0/env";

    @Test
    void aPackedObjectReadsAsBefore() {
        ObjectNode packed = Bulk.packed(pod("value"));

        assertThat(Bulk.isPacked(packed.at(ENV))).isTrue();
        assertThat(packed).isEqualTo(pod("value")).isNotEqualTo(pod("other")).hasSameHashCodeAs(pod("value"));
        assertThat(pod("value")).isEqualTo(packed).hasToString(packed.toString());
        assertThat(packed.at(ENV + "/999/name").asString()).isEqualTo("größe-999");
    }

    @Test
    void equalBulkAndEqualLongStringsAreKeptOnce() {
        ObjectNode one = Bulk.packed(pod("value"));
        ObjectNode other = Bulk.packed(pod("value"));

        assertThat(other.at(ENV)).isSameAs(one.at(ENV));
        assertThat(other.at("/metadata/annotations/notes")).isSameAs(one.at("/metadata/annotations/notes"));
        assertThat(Bulk.packed(pod("other")).at(ENV)).isNotEqualTo(one.at(ENV));
    }

    @Test
    void bulkCanBeChangedOnlyInACopy() {
        ObjectNode packed = Bulk.packed(pod("value"));

        packed.deepCopy().withObject(ENV + "/0").put("value", "changed");

        assertThatThrownBy(() -> packed.withArray(ENV).addObject()).isInstanceOf(UnsupportedOperationException.class);
        assertThat(packed).isEqualTo(pod("value"));
    }

    @Test
    void droppingLeavesEverythingElse() {
        ObjectNode expected = pod("value");
        Json.remove(expected, ENV);

        assertThat(Bulk.dropped(pod("value"))).isEqualTo(expected);
    }

    @Test
    void droppingLeavesAStatusWhole() {
        ObjectNode job = pod("value").set("status", pod("stored"));

        assertThat(Bulk.dropped(job).at(ENV).isMissingNode()).isTrue();
        assertThat(Bulk.dropped(job).path("status")).isEqualTo(pod("stored"));
    }

    @Test
    void anOrdinaryObjectIsNotCopied() {
        ObjectNode small = Json.object();
        small.withArray(ENV).addObject().put("name", "A");

        assertThat(Bulk.packed(small)).isSameAs(small);
        assertThat(Bulk.dropped(small)).isSameAs(small);
    }

    @Test
    void theSizeIsCloseToThatOfTheJson() {
        int bytes = pod("value").toString().length();

        assertThat(Bulk.sizeOf(pod("value"))).isCloseTo(bytes, withinPercentage(5));
        assertThat(Bulk.sizeOf(Bulk.packed(pod("value")))).isCloseTo(bytes, withinPercentage(5));
    }

    private static ObjectNode pod(String value) {
        ObjectNode pod = Json.object();
        pod.withObject("/metadata/annotations").put("notes", "n".repeat(Bulk.MIN_BYTES));
        pod.withArray("/spec/containers/0/args").add("--short");
        IntStream.range(0, 1000)
                .forEach(i ->
                        pod.withArray(ENV).addObject().put("name", "größe-" + i).put("value", value));
        return pod;
    }
}
