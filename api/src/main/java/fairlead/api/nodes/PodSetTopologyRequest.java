package fairlead.api.nodes;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kube.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** How close together a pod set asks to run: within one domain of a level of its flavor's Topology. */
public record PodSetTopologyRequest(Mode mode, String level) {
    public static final PodSetTopologyRequest NONE = new PodSetTopologyRequest(Mode.NONE, "");

    public enum Mode {
        NONE,
        /** Any nodes of a flavor that has a Topology. */
        UNCONSTRAINED,
        PREFERRED,
        REQUIRED
    }

    /** Reads Kueue's annotations on a pod template. */
    static PodSetTopologyRequest parse(JsonNode template) {
        Map<String, String> annotations = Json.strings(template.at("/metadata/annotations"));
        List<PodSetTopologyRequest> asked = new ArrayList<>();
        Optional.ofNullable(annotations.get(Names.REQUIRED_TOPOLOGY_ANNOTATION))
                .ifPresent(level -> asked.add(new PodSetTopologyRequest(Mode.REQUIRED, level)));
        Optional.ofNullable(annotations.get(Names.PREFERRED_TOPOLOGY_ANNOTATION))
                .ifPresent(level -> asked.add(new PodSetTopologyRequest(Mode.PREFERRED, level)));
        if (asked.stream()
                .anyMatch(request -> !Syntax.QUALIFIED_NAME.matches(request.level) || request.level.length() > 63)) {
            throw new InvalidInputException(
                    "a topology annotation names no level. Give it a node label of the Topology, of up to 63 characters.");
        }
        if (isTrue(annotations.getOrDefault(Names.ANY_TOPOLOGY_ANNOTATION, "false"))) {
            asked.add(new PodSetTopologyRequest(Mode.UNCONSTRAINED, ""));
        }
        if (asked.size() > 1) {
            throw new InvalidInputException(
                    "a required, a preferred and an unconstrained topology exclude each other. Keep one annotation.");
        }
        return asked.isEmpty() ? NONE : asked.get(0);
    }

    /** The spellings that Go's ParseBool, and therefore Kueue, accepts. */
    private static boolean isTrue(String text) {
        return switch (text) {
            case "true", "True", "TRUE", "t", "T", "1" -> true;
            case "false", "False", "FALSE", "f", "F", "0" -> false;
            default ->
                throw new InvalidInputException("the annotation %s is \"%s\". Use \"true\" or \"false\"."
                        .formatted(Names.ANY_TOPOLOGY_ANNOTATION, Text.oneLine(text)));
        };
    }
}
