package fairlead.api.worker;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.nodes.LabelSelectors;
import fairlead.api.nodes.Requirement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Where jobs should go, as the annotations of a ClusterQueue and of a job say.
 *
 * @param required selects the only clusters to use
 * @param preferred selects the clusters to try first
 * @param holdRoomAfter how long a job waits before room is held for it; empty for never
 */
public record PlacementRules(
        List<Requirement> required, List<Requirement> preferred, Order order, Optional<Duration> holdRoomAfter) {
    public static final PlacementRules DEFAULT =
            new PlacementRules(List.of(), List.of(), Order.CHEAPEST, Optional.of(Duration.ofMinutes(30)));

    public static final Set<String> ANNOTATIONS = Set.of(
            Names.REQUIRED_CLUSTERS_ANNOTATION,
            Names.PREFERRED_CLUSTERS_ANNOTATION,
            Names.PLACEMENT_ANNOTATION,
            Names.HOLD_ROOM_ANNOTATION);

    /** How to choose among the clusters that have room. Ties go to the one listed first. */
    public enum Order {
        CHEAPEST,
        LIST_ORDER,
        /** The busiest. */
        PACK,
        /** The least busy. */
        SPREAD
    }

    /** Each annotation replaces one rule. Throws {@link InvalidInputException}, naming the one that is wrong. */
    public PlacementRules overriddenBy(Map<String, String> annotations) {
        return new PlacementRules(
                read(annotations, Names.REQUIRED_CLUSTERS_ANNOTATION, LabelSelectors::parse, required),
                read(annotations, Names.PREFERRED_CLUSTERS_ANNOTATION, LabelSelectors::parse, preferred),
                read(annotations, Names.PLACEMENT_ANNOTATION, PlacementRules::order, order),
                read(annotations, Names.HOLD_ROOM_ANNOTATION, PlacementRules::patience, holdRoomAfter));
    }

    /** A queue's rules for one job. A hold costs other teams, so a job can put it off, and never bring it forward. */
    public PlacementRules forJob(Map<String, String> annotations) {
        PlacementRules asked = overriddenBy(annotations);
        return new PlacementRules(
                asked.required,
                asked.preferred,
                asked.order,
                holdRoomAfter.flatMap(
                        ours -> asked.holdRoomAfter.map(theirs -> Collections.max(List.of(ours, theirs)))));
    }

    /** The selector of a MultiKueueConfig, if it has one. Throws as {@link #overriddenBy} does. */
    public static Optional<List<Requirement>> clusterSelector(Map<String, String> annotations) {
        return read(
                annotations,
                Names.CLUSTER_SELECTOR_ANNOTATION,
                text -> Optional.of(LabelSelectors.parse(text)),
                Optional.empty());
    }

    private static <T> T read(Map<String, String> annotations, String key, Function<String, T> parser, T orElse) {
        String text = annotations.get(key);
        try {
            // A YAML block scalar ends in a line break.
            return text == null ? orElse : parser.apply(text.strip());
        } catch (InvalidInputException malformed) {
            throw new InvalidInputException("In the annotation %s, %s".formatted(key, malformed.getMessage()));
        }
    }

    private static Order order(String text) {
        return switch (text) {
            case "Cheapest" -> Order.CHEAPEST;
            case "ListOrder" -> Order.LIST_ORDER;
            case "Pack" -> Order.PACK;
            case "Spread" -> Order.SPREAD;
            default ->
                throw new InvalidInputException("\"%s\" is not a placement. Use Cheapest, ListOrder, Pack or Spread."
                        .formatted(Text.oneLine(text)));
        };
    }

    private static Optional<Duration> patience(String text) {
        if (text.equals("Never")) {
            return Optional.empty();
        }
        Duration wait = Durations.parse(text);
        if (wait.isNegative()) {
            throw new InvalidInputException("\"%s\" is negative. Use 0s or more, or Never.".formatted(text));
        }
        return Optional.of(wait);
    }
}
