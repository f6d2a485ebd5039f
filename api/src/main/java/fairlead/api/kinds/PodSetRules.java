package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kinds.KindDescription.Factor;
import fairlead.api.kinds.KindDescription.PodSetRule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** Finds a job's pod sets by the rules of a description. */
final class PodSetRules {
    private PodSetRules() {}

    static List<PodSetTemplate> apply(List<PodSetRule> rules, JsonNode job) {
        List<PodSetTemplate> templates = new ArrayList<>();
        for (PodSetRule rule : rules) {
            if (rule.when().isEmpty() || FieldPredicate.allHold(rule.when(), job)) {
                items(rule, job)
                        .forEach((item, name) -> templates.add(
                                PodSetTemplate.at(job, item + rule.template(), name, count(rule.count(), job, item))));
            }
        }
        return templates;
    }

    /** The path of each item, and its name. */
    private static Map<String, String> items(PodSetRule rule, JsonNode job) {
        if (rule.each().isEmpty()) {
            return Map.of("", rule.name());
        }
        JsonNode all = job.at(rule.each());
        Map<String, String> items = new LinkedHashMap<>();
        if (all.isArray()) {
            for (int i = 0; i < all.size(); i++) {
                String name =
                        rule.nameFrom().isEmpty() ? "" : Json.text(all.path(i).at(rule.nameFrom()));
                items.put(rule.each() + "/" + i, name.isEmpty() ? rule.name() + i : name);
            }
        } else if (all.isObject()) {
            all.propertyNames().forEach(key -> rank(rule, key));
            all.propertyNames().stream()
                    .sorted(Comparator.<String>comparingInt(key -> rank(rule, key))
                            .thenComparing(key -> key))
                    .forEach(key -> items.put(
                            JsonPointer.compile(rule.each()).appendProperty(key).toString(), key));
        } else if (!Json.isAbsent(all)) {
            throw new InvalidInputException(
                    CheckedFields.name(rule.each()) + " is neither a list nor a map. Make it one.");
        }
        return items;
    }

    /** An unknown role is an error, since its pods would run uncounted. */
    private static int rank(PodSetRule rule, String key) {
        for (int i = 0; i < rule.roles().size(); i++) {
            if (rule.roles().get(i).equalsIgnoreCase(key)) {
                return i;
            }
        }
        if (rule.roles().isEmpty()) {
            return 0;
        }
        throw new InvalidInputException("%s.%s is not a role of this kind. Use one of: %s."
                .formatted(CheckedFields.name(rule.each()), key, String.join(", ", rule.roles())));
    }

    private static long count(List<Factor> factors, JsonNode job, String item) {
        long product = 1;
        for (Factor factor : factors) {
            long value = CheckedFields.count(job, item + factor.path(), Objects.requireNonNullElse(factor.orElse(), 1));
            if (!factor.atMost().isEmpty()) {
                value = Math.min(value, CheckedFields.count(job, item + factor.atMost(), Integer.MAX_VALUE));
            }
            // Capped just past what a pod set may have, so that the next factor cannot overflow.
            product = Math.min(product * Math.min(Math.max(0, value - factor.minus()), 1L << 31), 1L << 31);
        }
        return product;
    }
}
