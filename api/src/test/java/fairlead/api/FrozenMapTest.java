package fairlead.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FrozenMapTest {
    private final Map<String, String> plain = new HashMap<>(Map.of("zone", "b", "arch", "arm64", "rack", "7"));
    private final Map<String, String> frozen = FrozenMap.copyOf(plain);

    @Test
    void equalsAnyMapWithTheSameEntries() {
        assertThat(frozen).isEqualTo(plain).hasSameHashCodeAs(plain);
        assertThat(plain).isEqualTo(frozen);
        assertThat(frozen.get("pool")).isNull();
        assertThat(frozen.entrySet().contains(Map.entry("rack", "7"))).isTrue();
        assertThat(frozen.entrySet().contains(Map.entry("rack", "8"))).isFalse();
    }

    @Test
    void isSortedByKey() {
        assertThat(frozen.keySet()).containsExactly("arch", "rack", "zone");
        assertThat(frozen.values()).containsExactly("arm64", "7", "b");
    }

    @Test
    void neverChanges() {
        plain.clear();

        assertThatThrownBy(() -> frozen.put("pool", "a")).isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> frozen.remove("rack")).isInstanceOf(UnsupportedOperationException.class);
        assertThat(frozen).hasSize(3);
    }
}
