package fairlead.manager.hub;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.Yaml;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.JobKinds;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.manager.queues.Shelf;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The registry of kinds: the built-in ones, and those that ConfigMaps in the manager's namespace describe. */
public final class DescribedKinds {
    public static final ResourceType CONFIG_MAP = new ResourceType("", "v1", "configmaps", "ConfigMap");

    /** What came of one key of one ConfigMap. */
    public record Verdict(Meta configMap, String key, Optional<JobKind> kind, String error) {}

    private final JobKinds builtIn;
    private final Shelf shelf = new Shelf();
    /** A description that is edited into a broken one stays in force, so that a slip strands no running job. */
    private Map<String, KindDescription> lastGood = Map.of();

    private volatile JobKinds current;
    private List<Verdict> verdicts = List.of();

    public DescribedKinds(JobKinds builtIn) {
        this.builtIn = builtIn;
        this.current = builtIn;
    }

    /** Safe from any thread. */
    public JobKinds current() {
        return current;
    }

    public List<Verdict> verdicts() {
        return verdicts;
    }

    public void apply(Change change) {
        shelf.apply(change);
        JobKinds kinds = builtIn;
        Map<String, KindDescription> good = new HashMap<>();
        List<Verdict> found = new ArrayList<>();
        // The oldest first, so that a second description of a kind is the one refused.
        for (ObjectNode configMap : shelf.list(CONFIG_MAP).stream()
                .sorted(Comparator.comparing(each -> Meta.of(each).created()))
                .toList()) {
            Meta meta = Meta.of(configMap);
            for (Map.Entry<String, String> entry :
                    Json.strings(configMap.path("data")).entrySet()) {
                String id = meta.uid() + "/" + entry.getKey();
                try {
                    KindDescription description = read(entry.getValue());
                    kinds = kinds.with(description);
                    good.put(id, description);
                    found.add(new Verdict(meta, entry.getKey(), kinds.named(description.name()), ""));
                } catch (InvalidInputException e) {
                    found.add(new Verdict(meta, entry.getKey(), Optional.empty(), Text.cause(e)));
                    KindDescription kept = lastGood.get(id);
                    if (kept != null && kinds.isNew(kept)) {
                        kinds = kinds.with(kept);
                        good.put(id, kept);
                    }
                }
            }
        }
        lastGood = good;
        verdicts = List.copyOf(found);
        if (!kinds.custom().equals(current.custom())) {
            current = kinds;
        }
    }

    private static KindDescription read(String yaml) {
        return KindDescription.read(Yaml.read(yaml.getBytes(StandardCharsets.UTF_8), "The description"));
    }
}
