package fairlead.manager.queues;

import fairlead.api.Json;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.PodRequests;
import fairlead.api.resources.Resources;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds pods that their namespace's LimitRanges would refuse. As in Kueue, such a job is not admitted. */
final class LimitRanges {
    private LimitRanges() {}

    /** The first breach, as a sentence with its remedy. Throws {@link InvalidInputException} for an unreadable amount. */
    static Optional<String> breach(String namespace, List<PodSetTemplate> templates, ObjectCache objects) {
        Collection<ObjectNode> ranges = objects.list(HubTypes.LIMIT_RANGE, namespace);
        PodDefaults defaults = PodDefaults.of(namespace, templates, objects);
        if (ranges.isEmpty() && defaults.equals(PodDefaults.NONE)) {
            return Optional.empty();
        }
        for (PodSetTemplate template : templates) {
            JsonNode pod = defaults.appliedTo(template.pod()).path("spec");
            Resources total = PodRequests.of(pod);
            for (ObjectNode range : ranges) {
                Optional<String> breach = range.at("/spec/limits")
                        .valueStream()
                        .flatMap(item -> breaches(item, pod, total))
                        .findFirst();
                if (breach.isPresent()) {
                    return Optional.of(
                            "In pod set %s, %s of LimitRange %s. Change the job's resources, or the LimitRange."
                                    .formatted(template.name(), breach.get(), ObjectKey.of(range)));
                }
            }
        }
        return Optional.empty();
    }

    private static Stream<String> breaches(JsonNode item, JsonNode pod, Resources total) {
        return switch (Json.text(item.path("type"))) {
            case "Container" -> PodDefaults.containers(pod).flatMap(container -> ofContainer(item, container));
            case "Pod" -> outOfRange(item, "a pod", total, total);
            default -> Stream.empty();
        };
    }

    private static Stream<String> ofContainer(JsonNode item, JsonNode container) {
        String subject = "container " + Json.text(container.path("name"));
        Resources requests = PodRequests.ofContainer(container);
        Resources limits = Resources.parse(container.at("/resources/limits"));
        Stream<String> pastDefault = item.path("default").propertyNames().stream()
                .filter(name -> requests.get(name) > limits.get(name))
                .map(name -> "%s requests more %s than the default limit".formatted(subject, name));
        return Stream.concat(outOfRange(item, subject, requests, requests.max(limits)), pastDefault);
    }

    private static Stream<String> outOfRange(JsonNode item, String subject, Resources least, Resources most) {
        Resources min = Resources.parse(item.path("min"));
        Resources max = Resources.parse(item.path("max"));
        return Stream.concat(
                min.names().stream()
                        .filter(name -> least.get(name) < min.get(name))
                        .map(name -> "%s asks for less %s than the min".formatted(subject, name)),
                item.path("max").propertyNames().stream()
                        .filter(name -> most.get(name) > max.get(name))
                        .map(name -> "%s asks for more %s than the max".formatted(subject, name)));
    }
}
