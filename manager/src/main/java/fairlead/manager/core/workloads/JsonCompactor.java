package fairlead.manager.core.workloads;

import fairlead.api.ArrayMap;
import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Bulk;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes a JSON tree small enough to keep for every job: immutable, in arrays, and sharing subtrees with the
 * trees seen lately. Jobs of one team differ in little but their names and arguments. Its {@link Bulk} is packed.
 */
final class JsonCompactor {
    private static final int SLOTS = 1 << 15;
    private static final int MAX_FIELDS_TO_SCAN = 32;

    /** {@code bytes} counts only values, which is enough to tell a large part. */
    private record Part(JsonNode node, int hash, int bytes) {}

    private static final class Fields extends ArrayMap<JsonNode> {
        private final JsonNode[] values;

        Fields(String[] names, JsonNode[] values) {
            super(names);
            this.values = values;
        }

        @Override
        protected JsonNode valueAt(int index) {
            return values[index];
        }

        /** A linear search, since the fields keep the order in which they were written. */
        @Override
        protected int indexOf(String name) {
            for (int i = 0; i < keys.length; i++) {
                if (keys[i].equals(name)) {
                    return i;
                }
            }
            return -1;
        }
    }

    // Caches indexed by hash. A new value overwrites its slot, so they never grow, and common values soon return.
    private final @Nullable JsonNode[] nodes = new JsonNode[SLOTS];
    private final String[][] names = new String[SLOTS / 16][];

    HubJob job(JobKind kind, ObjectNode object, ReferencedObjects references) {
        return HubJob.parse(kind, compact(object), references).withTemplates(this::compact);
    }

    HubWorkload workload(ObjectNode object) {
        return HubWorkload.parse(compact(object));
    }

    ObjectNode compact(ObjectNode object) {
        return (ObjectNode) part(Bulk.packed(object)).node();
    }

    private Part part(JsonNode node) {
        if (node.isValueNode() || Bulk.isPacked(node)) {
            return shared(node, node.hashCode(), Bulk.sizeOf(node));
        }
        JsonNode[] children = new JsonNode[node.size()];
        int hash = node.isArray() ? 1 : 2;
        int count = 0;
        int bytes = 0;
        for (JsonNode child : node) {
            Part part = part(child);
            children[count++] = part.node();
            hash = 31 * hash + part.hash();
            bytes += part.bytes();
        }
        if (node.isArray()) {
            return shared(new ArrayNode(Json.MAPPER.getNodeFactory(), List.of(children)), hash, bytes);
        }
        String[] keys = node.propertyNames().toArray(String[]::new);
        int ofKeys = Arrays.hashCode(keys);
        Map<String, JsonNode> fields = new Fields(shared(names, keys, ofKeys), children);
        if (keys.length > MAX_FIELDS_TO_SCAN) {
            fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
        }
        return shared(new ObjectNode(Json.MAPPER.getNodeFactory(), fields), 31 * hash + ofKeys, bytes);
    }

    /** A large part stays out of the cache, which would keep it long after its job has gone. */
    private Part shared(JsonNode node, int hash, int bytes) {
        return new Part(bytes < Bulk.MIN_BYTES ? shared(nodes, node, hash) : node, hash, bytes);
    }

    /** The equal value in the cache or, if there is none, this value, which takes the slot. */
    private static <T> T shared(@Nullable T[] cache, T value, int hash) {
        int slot = ((hash * 0x9E3779B9) >>> 16) & (cache.length - 1);
        T known = cache[slot];
        if (known != null && Objects.deepEquals(known, value)) {
            return known;
        }
        cache[slot] = value;
        return value;
    }
}
