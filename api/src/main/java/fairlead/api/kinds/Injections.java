package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.Names;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.node.ObjectNode;

/** Injects into a job that runs where it is stored, and takes that out again. */
public final class Injections {
    private Injections() {}

    /** The job with the injections, and with a note of what they added. */
    public static ObjectNode apply(
            JobKind kind, ObjectNode job, List<Template> templates, Map<String, Injection> byPodSet) {
        ObjectNode injected = job.deepCopy();
        String added = Json.tree(inject(kind, injected, templates, byPodSet)).toString();
        injected.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, added);
        return injected;
    }

    /** The job as its author wrote it, later edits included. */
    public static ObjectNode undo(JobKind kind, ObjectNode job) {
        String note = Json.text(job.at("/metadata/annotations").path(Names.INJECTED_ANNOTATION));
        if (note.isEmpty()) {
            return job;
        }
        ObjectNode original = job.deepCopy();
        original.withObject("/metadata/annotations").remove(Names.INJECTED_ANNOTATION);
        Json.MAPPER
                .readTree(note)
                .properties()
                .forEach(added -> kind.site(original, added.getKey())
                        .ifPresent(Json.read(added.getValue(), Injection.class)::removeFrom));
        kind.dropEmptySites(original);
        return original;
    }

    /** Changes the job in place, and returns what each pod set gained. */
    static Map<String, Injection> inject(
            JobKind kind, ObjectNode job, List<Template> templates, Map<String, Injection> byPodSet) {
        Map<String, Injection> added = new TreeMap<>();
        for (Template template : templates) {
            Injection injection = byPodSet.get(template.name());
            if (injection != null) {
                Injection whole =
                        kind.complete(injection.withLabels(Map.of(Names.POD_SET_LABEL, template.name())), template);
                kind.site(job, template.name()).ifPresent(site -> added.put(template.name(), whole.addTo(site)));
            }
        }
        return added;
    }
}
