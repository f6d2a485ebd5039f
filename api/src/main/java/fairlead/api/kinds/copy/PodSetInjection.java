package fairlead.api.kinds.copy;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.PodSetTemplate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Injects into a job that runs where it is stored, and takes that out again. */
public final class PodSetInjection {
    /** In the note, beside the pod sets, whose names have no slash: the size asked for, and the size given. */
    private static final String RESIZED = "/resized";

    private PodSetInjection() {}

    /** The job with the injections, and with a note of what they added. */
    public static ObjectNode apply(
            JobKind kind, ObjectNode job, List<PodSetTemplate> templates, Map<String, PodSetInfo> byPodSet) {
        ObjectNode injected = job.deepCopy();
        String added = Json.tree(inject(kind, injected, templates, byPodSet)).toString();
        injected.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, added);
        return injected;
    }

    /** The same, for a job that is admitted with {@code count} pods in its first pod set, fewer than it asks for. */
    public static ObjectNode applyResized(
            JobKind kind, ObjectNode job, List<PodSetTemplate> templates, Map<String, PodSetInfo> byPodSet, int count) {
        ObjectNode injected = kind.resized(job.deepCopy(), count);
        ObjectNode note = Json.tree(inject(kind, injected, templates, byPodSet));
        note.putArray(RESIZED).add(job.at("/spec/parallelism").asInt(1)).add(count);
        injected.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, note.toString());
        return injected;
    }

    /** The job with all that its note says was injected, some of which an apply may have replaced. */
    public static ObjectNode reapply(JobKind kind, ObjectNode job) {
        ObjectNode whole = job.deepCopy();
        String note = Json.text(job.at("/metadata/annotations").path(Names.INJECTED_ANNOTATION));
        Json.MAPPER.readTree(note).forEachEntry((podSet, entry) -> {
            if (!podSet.equals(RESIZED)) {
                PodSetInfo added = Json.read(entry, PodSetInfo.class);
                kind.injectionTarget(whole, podSet).ifPresent(added::addTo);
            }
        });
        return whole;
    }

    /** The job as its author wrote it, later edits included. */
    public static ObjectNode restore(JobKind kind, ObjectNode job) {
        String note = Json.text(job.at("/metadata/annotations").path(Names.INJECTED_ANNOTATION));
        if (note.isEmpty()) {
            return job;
        }
        ObjectNode original = job.deepCopy();
        original.withObject("/metadata/annotations").remove(Names.INJECTED_ANNOTATION);
        try {
            JsonNode entries = Json.MAPPER.readTree(note);
            entries.forEachEntry((podSet, entry) -> {
                if (!podSet.equals(RESIZED)) {
                    PodSetInfo added = Json.read(entry, PodSetInfo.class);
                    kind.injectionTarget(original, podSet).ifPresent(added::removeFrom);
                }
            });
            kind.dropEmptyTargets(original);
            JsonNode sizes = entries.path(RESIZED);
            // A size that its author has changed since is theirs.
            return sizes.has(1) && sizes.path(1).equals(job.at("/spec/parallelism"))
                    ? kind.resized(original, sizes.path(0).asInt())
                    : original;
        } catch (JacksonException garbled) {
            throw new InvalidInputException("The annotation %s is not as Fairlead wrote it. Create the job without it."
                    .formatted(Names.INJECTED_ANNOTATION));
        }
    }

    /** Changes the job in place, and returns what each pod set gained. */
    static Map<String, PodSetInfo> inject(
            JobKind kind, ObjectNode job, List<PodSetTemplate> templates, Map<String, PodSetInfo> byPodSet) {
        Map<String, PodSetInfo> added = new TreeMap<>();
        for (PodSetTemplate template : templates) {
            PodSetInfo injection = byPodSet.get(template.name());
            if (injection != null) {
                PodSetInfo whole =
                        kind.infoToWrite(injection.withLabels(Map.of(Names.POD_SET_LABEL, template.name())), template);
                kind.injectionTarget(job, template.name())
                        .ifPresent(site -> added.put(template.name(), whole.addTo(site)));
            }
        }
        return added;
    }
}
