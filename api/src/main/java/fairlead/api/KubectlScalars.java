package fairlead.api;

import java.math.BigInteger;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.StringNode;

/** Types scalars by kubectl's YAML 1.1 rules, where "yes" is true and 0644 is octal. SnakeYAML knows only YAML 1.2. */
final class KubectlScalars extends FailsafeSchema {
    private static final Tag UNQUOTED = new Tag("!unquoted");
    private static final Pattern DECIMAL = Pattern.compile("[-+]?([0-9]++\\.?[0-9]*+|\\.[0-9]++)([eE][-+]?[0-9]++)?");
    private static final Map<Integer, Pattern> INTEGERS_BY_RADIX = Map.of(
            2, Pattern.compile("([-+]?)0[bB]([01]{1,63})"),
            8, Pattern.compile("([-+]?)0[oO]?([0-7]{1,21})"),
            10, Pattern.compile("([-+]?)([1-9][0-9]{0,18})"),
            16, Pattern.compile("([-+]?)0[xX](\\p{XDigit}{1,16})"));

    @Override
    public ScalarResolver getScalarResolver() {
        return (text, unquoted) -> !unquoted ? Tag.STR : text.equals("<<") ? Tag.MERGE : UNQUOTED;
    }

    static JsonNode toJson(ScalarNode scalar) {
        String text = scalar.getValue();
        if (scalar.getTag().equals(Tag.STR)) {
            return StringNode.valueOf(text);
        }
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> NullNode.getInstance();
            case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON" -> BooleanNode.TRUE;
            case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF" -> BooleanNode.FALSE;
            default -> text.charAt(0) > '9' ? StringNode.valueOf(text) : numberOrText(text);
        };
    }

    private static JsonNode numberOrText(String text) {
        String digits = text.replace("_", "");
        for (Map.Entry<Integer, Pattern> form : INTEGERS_BY_RADIX.entrySet()) {
            Matcher match = form.getValue().matcher(digits);
            if (match.matches()) {
                BigInteger value = new BigInteger(match.group(1) + match.group(2), form.getKey());
                return value.bitLength() < Long.SIZE
                        ? Json.number(value.longValue())
                        : DoubleNode.valueOf(value.doubleValue());
            }
        }
        double value = DECIMAL.matcher(digits).matches() ? Double.parseDouble(digits) : Double.NaN;
        if (!Double.isFinite(value)) {
            return StringNode.valueOf(text);
        }
        // kubectl sends 2.0 as 2, so an integer field accepts it.
        return value == (long) value ? Json.number((long) value) : DoubleNode.valueOf(value);
    }
}
