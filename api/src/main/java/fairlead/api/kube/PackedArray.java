package fairlead.api.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Digests;
import fairlead.api.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.AbstractList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.zip.Deflater;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** An immutable JSON array that is kept as compressed text, and parsed when its items are read. Safe from any thread. */
final class PackedArray extends ArrayNode {
    private static final long serialVersionUID = 1;

    /** By digest, the arrays that some object still uses. Each key is held by its array alone. */
    private static final Map<String, WeakReference<PackedArray>> KNOWN =
            Collections.synchronizedMap(new WeakHashMap<>());

    private static final class Items extends AbstractList<JsonNode> {
        final String digest;
        final int jsonBytes;
        private final byte[] deflated;
        private final int size;
        private final int hash;

        /** Spares the readers that come before the next garbage collection another parse. */
        private volatile WeakReference<List<JsonNode>> parsed = new WeakReference<>(null);

        Items(ArrayNode array, String json, String digest) {
            this.digest = digest;
            this.jsonBytes = json.length();
            this.deflated = deflate(json);
            this.size = array.size();
            this.hash = array.hashCode();
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public JsonNode get(int index) {
            return parse().get(index);
        }

        @Override
        public Iterator<JsonNode> iterator() {
            return parse().iterator();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return (other instanceof Items items && digest.equals(items.digest)) || parse().equals(other);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        private List<JsonNode> parse() {
            List<JsonNode> items = parsed.get();
            if (items == null) {
                items = Json.MAPPER.readTree(inflate(deflated)).valueStream().toList();
                parsed = new WeakReference<>(items);
            }
            return items;
        }
    }

    private final transient Items items;

    private PackedArray(Items items) {
        super(Json.MAPPER.getNodeFactory(), items);
        this.items = items;
    }

    static PackedArray of(ArrayNode array) {
        if (array instanceof PackedArray packed) {
            return packed;
        }
        String json = array.toString();
        String digest = Digests.sha256(json);
        WeakReference<PackedArray> known = KNOWN.get(digest);
        PackedArray packed = known == null ? null : known.get();
        if (packed == null) {
            packed = new PackedArray(new Items(array, json, digest));
            KNOWN.put(packed.items.digest, new WeakReference<>(packed));
        }
        return packed;
    }

    int jsonBytes() {
        return items.jsonBytes;
    }

    private static byte[] inflate(byte[] deflated) {
        try (var json = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
            return json.readAllBytes();
        } catch (IOException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static byte[] deflate(String json) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (var packed = new DeflaterInputStream(new ByteArrayInputStream(json.getBytes(UTF_8)), deflater)) {
            return packed.readAllBytes();
        } catch (IOException impossible) {
            throw new IllegalStateException(impossible);
        } finally {
            deflater.end();
        }
    }
}
