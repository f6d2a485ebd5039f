package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import tools.jackson.databind.JsonNode;

/** Reads fields that no schema may have checked, with errors that name them. */
final class Fields {
    private Fields() {}

    /** A JSON pointer as people write it: {@code spec.tasks[0].replicas}. */
    static String name(String pointer) {
        return pointer.replaceAll("/([0-9]+)(?=/|$)", "[$1]").replace('/', '.').replaceFirst("^\\.", "");
    }

    static int count(JsonNode job, String pointer, int orElse) {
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
}
