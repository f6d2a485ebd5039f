package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Reads fields that no schema may have checked, with errors that name them. */
public final class CheckedFields {
    private CheckedFields() {}

    /** A JSON pointer as people write it: {@code spec.tasks[0].replicas}. */
    public static String name(String pointer) {
        return pointer.replaceAll("/([0-9]+)(?=/|$)", "[$1]").replace('/', '.').replaceFirst("^\\.", "");
    }

    /** Checks that each of these fields below a path is a map, or absent. */
    public static void checkMaps(JsonNode job, String pointer, String... fields) {
        for (String field : fields) {
            JsonNode value = job.at(pointer + field);
            if (!Json.isAbsent(value) && !value.isObject()) {
                throw notA("map", pointer + field);
            }
        }
    }

    /** The path of each item in a list of maps, which may be absent. */
    public static List<String> items(JsonNode job, String pointer) {
        JsonNode list = job.at(pointer);
        if (!Json.isAbsent(list) && !list.isArray()) {
            throw notA("list", pointer);
        }
        List<String> items = new ArrayList<>();
        for (int i = 0; i < list.size(); i++) {
            if (!list.path(i).isObject()) {
                throw notA("map", pointer + "/" + i);
            }
            items.add(pointer + "/" + i);
        }
        return items;
    }

    public static int count(JsonNode job, String pointer, int orElse) {
        JsonNode value = job.at(pointer);
        if (Json.isAbsent(value)) {
            return orElse;
        }
        if (!value.isIntegralNumber() || !value.canConvertToInt() || value.intValue() < 0) {
            throw new InvalidInputException(
                    "%s is not a count. Use a whole number from 0 to %d.".formatted(name(pointer), Integer.MAX_VALUE));
        }
        return value.intValue();
    }

    private static InvalidInputException notA(String shape, String pointer) {
        return new InvalidInputException("%s is not a %s. Make it one.".formatted(name(pointer), shape));
    }
}
