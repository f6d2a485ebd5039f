package fairlead.agent.core.fields;

import fairlead.api.Json;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What all objects have in common that the agent makes up for a dry run. */
public final class DryRuns {
    public static final String NAME = "fairlead-dry-run";

    private DryRuns() {}

    /** Fills in what an operator would, so that the worker finds the pod valid. */
    public static void complete(ObjectNode podSpec) {
        podSpec.put("restartPolicy", "Never");
        if (podSpec.path("containers").isEmpty()) {
            podSpec.putArray("containers").addObject().put("name", "main");
        }
        for (String list : List.of("containers", "initContainers")) {
            for (JsonNode each : podSpec.path(list)) {
                if (each instanceof ObjectNode container && !container.has("image")) {
                    container.put("image", "none.invalid/none");
                }
            }
        }
        // A container may mount a volume that only the operator or a runtime adds.
        Set<String> missing = new TreeSet<>();
        podSpec.findValues("volumeMounts")
                .forEach(mounts -> mounts.forEach(mount -> missing.add(Json.text(mount.path("name")))));
        podSpec.path("volumes").forEach(volume -> missing.remove(Json.text(volume.path("name"))));
        missing.forEach(name -> podSpec.withArrayProperty("volumes")
                .addObject()
                .put("name", name)
                .putObject("emptyDir"));
    }
}
