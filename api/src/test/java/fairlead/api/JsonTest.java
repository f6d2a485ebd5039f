package fairlead.api;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.MissingNode;

class JsonTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {a: b}            | {a: b}            | {}
            {a: b}            | {a: c}            | {a: c}
            {a: b}            | {a: b, b: c}      | {b: c}
            {a: b, b: c}      | {b: c}            | {a: null}
            {a: {b: c, d: e}} | {a: {b: x, d: e}} | {a: {b: x}}
            {a: {b: c}}       | {a: {}}           | {a: {b: null}}
            {a: [1, 2]}       | {a: [1]}          | {a: [1]}
            {a: [{b: c}]}     | {a: [{d: e}]}     | {a: [{d: e}]}
            {a: [b]}          | {a: {b: c}}       | {a: {b: c}}
            {a: {b: c}}       | {a: 1}            | {a: 1}
            """)
    void aMergePatchHoldsOnlyWhatDiffers(String from, String to, String patch) {
        assertThat(Json.mergePatch(yaml(from), yaml(to))).isEqualTo(yaml(patch));
    }

    @Test
    void aMergePatchFromNothingIsTheWholeObject() {
        assertThat(Json.mergePatch(MissingNode.getInstance(), yaml("{a: {b: 1}}")))
                .isEqualTo(yaml("{a: {b: 1}}"));
    }

    @Test
    void canonicalFormSortsFieldsAtEveryDepthButNotLists() {
        assertThat(Json.canonical(yaml("{b: [{z: 1, x: 2}, 0], a: {d: 1, c: 2}}")))
                .hasToString("{\"a\":{\"c\":2,\"d\":1},\"b\":[{\"x\":2,\"z\":1},0]}");
    }

    @Test
    void canonicalFormDropsWhatDependsOnTheRouteAndKeepsZeroValues() {
        var read = yaml("{metadata: {creationTimestamp: null}, args: [], count: 0, suspend: false, name: ''}");

        assertThat(Json.canonical(read)).isEqualTo(yaml("{count: 0, suspend: false, name: ''}"));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, Integer.MAX_VALUE, Integer.MAX_VALUE + 1L, Long.MIN_VALUE})
    void aNumberEqualsItselfReadBack(long value) {
        assertThat(Json.number(value)).isEqualTo(Json.MAPPER.readTree(Long.toString(value)));
    }
}
