package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/**
 * One pod set or, with {@code each}, one for every item of a list or map; the other paths then start at the item.
 *
 * @param name the pod set's name; under {@code each}, the prefix for items that have none
 * @param nameFrom the path of a list item's name; map entries are named by their key
 * @param roles the keys that a map may have, in order and in any case
 * @param count factors to multiply; none means one pod
 * @param when tests that must hold on the job for the rule to apply
 */
public record PodSetRule(
        String name,
        String each,
        String nameFrom,
        List<String> roles,
        String template,
        List<Factor> count,
        List<FieldPredicate> when) {
    public PodSetRule {
        each = KindDescription.path("each", each);
        name = each.isEmpty() ? KindDescription.required("name", name) : Objects.requireNonNullElse(name, "");
        nameFrom = KindDescription.path("nameFrom", nameFrom);
        template = KindDescription.path("template", KindDescription.required("template", template));
    }

    /**
     * One factor of a pod count: a number in the job, less {@code minus}.
     *
     * @param orElse the value if the field is absent; 1 by default
     * @param atMost the path of a field that caps the number, if the job has that field
     */
    public record Factor(String path, @Nullable Integer orElse, String atMost, int minus) {
        public Factor {
            path = KindDescription.path("path", KindDescription.required("path", path));
            atMost = KindDescription.path("atMost", atMost);
        }
    }

    /** The job's pod sets by this rule; none if the rule does not apply. */
    Stream<PodSetTemplate> templates(JsonNode job) {
        if (!when.isEmpty() && !FieldPredicate.allHold(when, job)) {
            return Stream.empty();
        }
        return items(job).entrySet().stream()
                .map(item ->
                        PodSetTemplate.at(job, item.getKey() + template, item.getValue(), pods(job, item.getKey())));
    }

    /** The path of each item, and its name. */
    private Map<String, String> items(JsonNode job) {
        if (each.isEmpty()) {
            return Map.of("", name);
        }
        JsonNode all = job.at(each);
        Map<String, String> items = new LinkedHashMap<>();
        if (all.isArray()) {
            for (int i = 0; i < all.size(); i++) {
                String own = nameFrom.isEmpty() ? "" : Json.text(all.path(i).at(nameFrom));
                items.put(each + "/" + i, own.isEmpty() ? name + i : own);
            }
        } else if (all.isObject()) {
            all.propertyNames().forEach(this::rank);
            all.propertyNames().stream()
                    .sorted(Comparator.<String>comparingInt(this::rank).thenComparing(key -> key))
                    .forEach(key -> items.put(
                            JsonPointer.compile(each).appendProperty(key).toString(), key));
        } else if (!Json.isAbsent(all)) {
            throw new InvalidInputException(CheckedFields.name(each) + " is neither a list nor a map. Make it one.");
        }
        return items;
    }

    /** An unknown role is an error, since its pods would run uncounted. */
    private int rank(String key) {
        for (int i = 0; i < roles.size(); i++) {
            if (roles.get(i).equalsIgnoreCase(key)) {
                return i;
            }
        }
        if (roles.isEmpty()) {
            return 0;
        }
        throw new InvalidInputException("%s.%s is not a role of this kind. Use one of: %s."
                .formatted(CheckedFields.name(each), key, String.join(", ", roles)));
    }

    private long pods(JsonNode job, String item) {
        long product = 1;
        for (Factor factor : count) {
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
