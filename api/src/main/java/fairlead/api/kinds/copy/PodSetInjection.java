package fairlead.api.kinds.copy;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Injects pod set info into a job that runs on the hub, and restores the job once it is evicted. */
public final class PodSetInjection {
    /** The annotation's key for the requested and the admitted size. No pod set's name has a slash. */
    private static final String RESIZED = "/resized";

    /** The annotation's key for the nodes that the pods keep away from. */
    private static final String AVOIDED = "/avoided";

    private PodSetInjection() {}

    /** The job with the info injected, and with an annotation that records what was added. */
    public static ObjectNode apply(
            JobKind kind, ObjectNode job, List<PodSetTemplate> templates, Map<String, PodSetInfo> byPodSet) {
        ObjectNode injected = job.deepCopy();
        kind.allowGracePeriods(injected, templates);
        String added = Json.tree(inject(kind, templates, byPodSet, podSet -> kind.injectionTarget(injected, podSet)))
                .toString();
        injected.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, added);
        return injected;
    }

    /** Like {@link #apply}, for a partial admission of {@code count} pods in the first pod set. */
    public static ObjectNode applyResized(
            JobKind kind, ObjectNode job, List<PodSetTemplate> templates, Map<String, PodSetInfo> byPodSet, int count) {
        ObjectNode injected = kind.resized(job.deepCopy(), count);
        ObjectNode recorded =
                Json.tree(inject(kind, templates, byPodSet, podSet -> kind.injectionTarget(injected, podSet)));
        recorded.putArray(RESIZED).add(job.at("/spec/parallelism").asInt(1)).add(count);
        injected.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, recorded.toString());
        return injected;
    }

    /** Makes the pods of an injected job, in place, prefer other nodes than these, if its kind lets their affinity change. */
    public static void avoid(JobKind kind, ObjectNode injected, List<String> nodes) {
        if (nodes.isEmpty()
                || !(kind.type().equals(ResourceType.JOB) || kind.type().group().equals("kubeflow.org"))) {
            return;
        }
        ObjectNode recorded = Json.MAPPER
                .readTree(Meta.annotation(injected, Names.INJECTED_ANNOTATION))
                .asObject();
        nodes.forEach(recorded.putArray(AVOIDED)::add);
        forEachTarget(kind, injected, recorded, (added, target) -> AvoidedNodes.addPreference(target.spec(), nodes));
        injected.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, recorded.toString());
    }

    /** The annotation for a job to which Kueue has added this info, and whose first pod set it may have made smaller. */
    public static String annotationFor(Map<String, PodSetInfo> added, int requested, int admitted) {
        ObjectNode recorded = Json.tree(added);
        if (admitted < requested) {
            recorded.putArray(RESIZED).add(requested).add(admitted);
        }
        return recorded.toString();
    }

    /** Injects again whatever the annotation records, since an apply may have removed some of it. */
    public static ObjectNode reapply(JobKind kind, ObjectNode job) {
        ObjectNode whole = job.deepCopy();
        JsonNode entries = Json.MAPPER.readTree(Meta.annotation(job, Names.INJECTED_ANNOTATION));
        forEachTarget(kind, whole, entries, (added, target) -> {
            added.addTo(target);
            AvoidedNodes.addPreference(target.spec(), Json.texts(entries.path(AVOIDED)));
        });
        return whole;
    }

    /** The job as its author wrote it, later edits included. */
    public static ObjectNode restore(JobKind kind, ObjectNode job) {
        String recorded = Meta.annotation(job, Names.INJECTED_ANNOTATION);
        if (recorded.isEmpty()) {
            return job;
        }
        ObjectNode original = job.deepCopy();
        original.withObject("/metadata/annotations").remove(Names.INJECTED_ANNOTATION);
        try {
            JsonNode entries = Json.MAPPER.readTree(recorded);
            forEachTarget(kind, original, entries, (added, target) -> {
                added.removeFrom(target);
                AvoidedNodes.removePreference(target.spec(), Json.texts(entries.path(AVOIDED)));
            });
            kind.dropEmptyTargets(original);
            JsonNode sizes = entries.path(RESIZED);
            // If the author has changed the size since, keep the new size.
            return sizes.has(1) && sizes.path(1).equals(job.at("/spec/parallelism"))
                    ? kind.resized(original, sizes.path(0).asInt())
                    : original;
        } catch (JacksonException garbled) {
            throw new InvalidInputException("The annotation %s is not as Fairlead wrote it. Create the job without it."
                    .formatted(Names.INJECTED_ANNOTATION));
        }
    }

    private static void forEachTarget(
            JobKind kind, ObjectNode job, JsonNode recorded, BiConsumer<PodSetInfo, PodSetInfo.Target> action) {
        recorded.forEachEntry((podSet, entry) -> {
            if (!podSet.equals(RESIZED) && !podSet.equals(AVOIDED)) {
                PodSetInfo added = Json.read(entry, PodSetInfo.class);
                kind.injectionTarget(job, podSet).ifPresent(target -> action.accept(added, target));
            }
        });
    }

    /** Changes the targets in place, and returns what each pod set gained. */
    static Map<String, PodSetInfo> inject(
            JobKind kind,
            List<PodSetTemplate> templates,
            Map<String, PodSetInfo> byPodSet,
            Function<String, Optional<PodSetInfo.Target>> targets) {
        Map<String, PodSetInfo> added = new TreeMap<>();
        for (PodSetTemplate template : templates) {
            PodSetInfo info = byPodSet.get(template.name());
            if (info != null) {
                PodSetInfo whole =
                        kind.infoToWrite(info.withLabels(Map.of(Names.POD_SET_LABEL, template.name())), template);
                targets.apply(template.name()).ifPresent(target -> added.put(template.name(), whole.addTo(target)));
            }
        }
        return added;
    }
}
