package fairlead.cli.dashboard.rows;

import fairlead.api.Json;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** Quantities as plain numbers of cores, bytes or devices, so that the page parses none. */
final class Amounts {
    private Amounts() {}

    static Map<String, Double> of(Resources resources) {
        Map<String, Double> amounts = new TreeMap<>();
        resources.amounts().forEach((name, amount) -> amounts.put(name, units(name, amount)));
        return amounts;
    }

    /** An absent quantity is 0. */
    static double of(String resource, JsonNode quantity) {
        return Json.isAbsent(quantity) ? 0 : units(resource, Quantities.parse(resource, Json.text(quantity)));
    }

    private static double units(String resource, long amount) {
        return Quantities.units(resource, amount).doubleValue();
    }
}
