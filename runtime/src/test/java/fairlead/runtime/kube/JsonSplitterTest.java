package fairlead.runtime.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonSplitterTest {
    private static final List<String> ITEMS = List.of(
            "{}", "{\"a\":[{\"b\":[]},[]]}", "{\"text\":\"}]\\\"{[\"}", "{\"path\":\"C:\\\\\"}", "{\"é\":\"日本\"}");

    @Test
    void aListGivesItsItemsAndTheRestWhereverItIsCut() {
        String head = "{\"kind\":\"[{\",\"before\":{\"nested\":{\"x\":[1]}},\"items\":[";
        String tail = "],\"metadata\":{\"continue\":\"]\"}}\n";
        byte[] list = (head + String.join(",\n ", ITEMS) + tail).getBytes(UTF_8);

        for (int size = 1; size <= list.length; size++) {
            List<String> items = new ArrayList<>();
            JsonSplitter splitter = JsonSplitter.ofList(item -> items.add(new String(item, UTF_8)));
            feed(splitter, list, size);

            assertThat(items).isEqualTo(ITEMS);
            assertThat(new String(splitter.envelope(), UTF_8)).isEqualTo(head + tail);
        }
    }

    @Test
    void aSequenceGivesOnlyWholeObjectsWhereverItIsCut() {
        byte[] events = (String.join("\n", ITEMS) + "\n{\"unfinished\":{}").getBytes(UTF_8);

        for (int size = 1; size <= events.length; size++) {
            List<String> items = new ArrayList<>();
            JsonSplitter splitter = JsonSplitter.ofSequence(item -> items.add(new String(item, UTF_8)));
            feed(splitter, events, size);

            assertThat(items).isEqualTo(ITEMS);
            assertThat(splitter.envelope()).isEmpty();
        }
    }

    @Test
    void anObjectWithoutEndIsRefusedBeforeItFillsTheHeap() {
        JsonSplitter splitter = JsonSplitter.ofSequence(item -> {});
        byte[] endless = ("{\"text\":\"" + "x".repeat(33 << 20)).getBytes(UTF_8);

        assertThatThrownBy(() -> feed(splitter, endless, 1 << 20)).hasMessageContaining("more than 32 MiB");
    }

    private static void feed(JsonSplitter splitter, byte[] json, int size) {
        for (int at = 0; at < json.length; at += size) {
            splitter.feed(Arrays.copyOfRange(json, at, Math.min(at + size, json.length)));
        }
    }
}
