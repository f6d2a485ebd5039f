package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.nodes.PodSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One pod set of a job.
 *
 * @param pod the template, with whatever the kind's controller will add that takes room
 * @param path where the job keeps it
 */
public record Template(String name, int count, ObjectNode pod, String path) {
    private static final int MAX_NAME_LENGTH = 63;

    /** Kueue's Workload holds no more. */
    private static final int MAX_POD_SETS = 18;

    /** Reads the pod template at this path. Its name becomes a DNS label, as Workloads and pod labels need. */
    static Template at(JsonNode job, String path, String name, long count) {
        JsonNode found = job.at(path);
        JsonNode containers = found.at("/spec/containers");
        if (!containers.isArray() || containers.isEmpty()) {
            throw new InvalidInputException(
                    "%s is not a pod template with containers. Add one there.".formatted(Fields.name(path)));
        }
        for (String field : List.of("/metadata", "/metadata/labels", "/metadata/annotations", "/spec/nodeSelector")) {
            if (!Json.isAbsent(found.at(field)) && !found.at(field).isObject()) {
                throw new InvalidInputException(Fields.name(path + field) + " is not a map. Make it one.");
            }
        }
        if (!Json.isAbsent(found.at("/spec/tolerations"))
                && !found.at("/spec/tolerations").isArray()) {
            throw new InvalidInputException(Fields.name(path) + ".spec.tolerations is not a list. Make it one.");
        }
        ObjectNode pod = Json.object();
        for (String field : List.of("labels", "annotations")) {
            if (found.path("metadata").get(field) instanceof ObjectNode entries) {
                pod.withObjectProperty("metadata").set(field, entries.deepCopy());
            }
        }
        return new Template(label(name), 0, pod.set("spec", found.path("spec").deepCopy()), path).withCount(count);
    }

    /** Checks what must hold of all of a job's pod sets together. */
    static List<Template> checked(List<Template> templates) {
        if (templates.isEmpty() || templates.size() > MAX_POD_SETS) {
            throw new InvalidInputException(
                    "spec describes %d pod sets. Give it from 1 to %d.".formatted(templates.size(), MAX_POD_SETS));
        }
        Set<String> names = new HashSet<>();
        for (Template template : templates) {
            if (template.name.isEmpty() || !names.add(template.name)) {
                throw new InvalidInputException("%s is in a pod set named \"%s\", which is empty or taken. Rename it."
                        .formatted(Fields.name(template.path), template.name));
            }
            template.podSet();
        }
        return List.copyOf(templates);
    }

    public PodSet podSet() {
        try {
            return PodSet.parse(name, count, pod);
        } catch (InvalidInputException e) {
            throw new InvalidInputException("In %s, %s".formatted(Fields.name(path), e.getMessage()));
        }
    }

    Template withCount(long pods) {
        if (pods > Integer.MAX_VALUE) {
            throw new InvalidInputException("%s would run as more than %d pods. Ask for fewer."
                    .formatted(Fields.name(path), Integer.MAX_VALUE));
        }
        return new Template(name, (int) pods, pod, path);
    }

    static String label(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "-");
        // The end is kept, since that is where similar names differ.
        return plain.substring(Math.max(0, plain.length() - MAX_NAME_LENGTH)).replaceAll("^-+|-+$", "");
    }
}
