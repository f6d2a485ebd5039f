package fairlead.runtime.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManagedFieldsTest {
    private static final String OBJECT = """
            {"metadata":{"managedFields":[{"fieldsV1":%s,"manager":"a"}],"name":"n"},"spec":{"fieldsV1":{"own":1}}}""";

    @ParameterizedTest
    @ValueSource(strings = {"%s", "{\"type\":\"ADDED\",\"object\":%s}"})
    void onlyTheFieldSetsOfTheObjectItselfAreSkipped(String wrapper) {
        String json = wrapper.formatted(OBJECT.formatted("{\"f:spec\":{\"f:a\":{}}}"));

        assertThat(ManagedFields.readWithoutFieldSets(json.getBytes(UTF_8)))
                .hasToString(wrapper.formatted(OBJECT.formatted("{}")));
    }
}
