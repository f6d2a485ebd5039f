package fairlead.manager.hub;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.Yaml;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.Resolved;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** The registry of kinds: the built-in ones, and those that ConfigMaps in the manager's namespace describe. */
public final class KindRegistry {
    /** The kind that one key of a ConfigMap describes, or why it describes none. */
    public record ParsedKey(Meta configMap, Resolved<JobKind> kind) {}

    private final ObjectCache objects = new ObjectCache();
    /** The last good description stays in force after a broken edit, so that a slip strands no running job. */
    private Map<String, KindDescription> lastGood = Map.of();

    private volatile JobKinds current = JobKinds.BUILT_IN;
    private List<ParsedKey> parsedKeys = List.of();

    /** Safe from any thread. */
    public JobKinds current() {
        return current;
    }

    public List<ParsedKey> parsedKeys() {
        return parsedKeys;
    }

    public void apply(Change change) {
        objects.apply(change);
        JobKinds kinds = JobKinds.BUILT_IN;
        Map<String, KindDescription> good = new HashMap<>();
        List<ParsedKey> found = new ArrayList<>();
        // Oldest first, so that of two descriptions of a kind the newer is refused.
        for (ObjectNode configMap : objects.list(ResourceType.CONFIG_MAP).stream()
                .sorted(Comparator.comparing(each -> Meta.of(each).created()))
                .toList()) {
            Meta meta = Meta.of(configMap);
            for (Map.Entry<String, String> entry :
                    Json.strings(configMap.path("data")).entrySet()) {
                String id = meta.uid() + "/" + entry.getKey();
                try {
                    byte[] yaml = entry.getValue().getBytes(StandardCharsets.UTF_8);
                    KindDescription description = KindDescription.read(Yaml.read(yaml, "The description"));
                    kinds = kinds.with(description);
                    good.put(id, description);
                    JobKind kind = kinds.named(description.name()).orElseThrow();
                    found.add(new ParsedKey(meta, new Resolved.Found<>(kind)));
                } catch (InvalidInputException e) {
                    String text = "Key %s cannot be used. %s".formatted(entry.getKey(), Text.cause(e));
                    found.add(new ParsedKey(meta, Resolved.broken("InvalidKind", text)));
                    KindDescription kept = lastGood.get(id);
                    if (kept != null && kinds.isNew(kept)) {
                        kinds = kinds.with(kept);
                        good.put(id, kept);
                    }
                }
            }
        }
        lastGood = good;
        parsedKeys = List.copyOf(found);
        if (!kinds.custom().equals(current.custom())) {
            current = kinds;
        }
    }
}
