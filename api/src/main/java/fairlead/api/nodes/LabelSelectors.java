package fairlead.api.nodes;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Label selectors as {@code kubectl --selector} takes them: {@code region=eu,tier notin (spot),!retired}. */
public final class LabelSelectors {
    private static final int MAX_LENGTH = 4096;
    private static final String NAME = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
    private static final String KEY = "((?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?" + NAME + ")";
    private static final String VALUE = "(?:" + NAME + ")?";
    private static final Pattern PRESENCE = Pattern.compile("(!?)\\s*" + KEY);
    private static final Pattern EQUALITY = Pattern.compile(KEY + "\\s*(==?|!=)\\s*(" + VALUE + ")");
    private static final Pattern SET = Pattern.compile(KEY + "\\s+(in|notin)\\s*\\(\\s*+([^()]++)\\)");
    private static final Pattern COMPARISON = Pattern.compile(KEY + "\\s*([<>])\\s*([0-9]{1,18})");
    private static final Pattern COMMA_OUTSIDE_BRACKETS = Pattern.compile(",(?![^()]*+\\))");

    private LabelSelectors() {}

    /** Blank text selects everything. Refuses bad text with a sentence about the text alone. */
    public static List<Requirement> parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new InvalidInputException("the selector is too long. Use up to %d characters.".formatted(MAX_LENGTH));
        }
        return text.isBlank()
                ? List.of()
                : Stream.of(COMMA_OUTSIDE_BRACKETS.split(text, -1))
                        .map(term -> requirement(term.strip()))
                        .toList();
    }

    static boolean isKey(String text) {
        return text.matches(KEY);
    }

    private static Requirement requirement(String term) {
        Matcher presence = PRESENCE.matcher(term);
        if (presence.matches()) {
            return new Requirement(
                    presence.group(2), presence.group(1).isEmpty() ? "Exists" : "DoesNotExist", List.of());
        }
        Matcher equality = EQUALITY.matcher(term);
        if (equality.matches()) {
            return new Requirement(
                    equality.group(1), equality.group(2).equals("!=") ? "NotIn" : "In", List.of(equality.group(3)));
        }
        Matcher comparison = COMPARISON.matcher(term);
        if (comparison.matches()) {
            return new Requirement(
                    comparison.group(1), comparison.group(2).equals(">") ? "Gt" : "Lt", List.of(comparison.group(3)));
        }
        Matcher set = SET.matcher(term);
        if (set.matches()) {
            List<String> values =
                    Stream.of(set.group(3).split(",", -1)).map(String::strip).toList();
            if (values.stream().allMatch(value -> value.matches(VALUE))) {
                return new Requirement(set.group(1), set.group(2).equals("in") ? "In" : "NotIn", values);
            }
        }
        throw new InvalidInputException(
                "\"%s\" is not part of a label selector. Write key=value, key!=value, key in (a,b), key or !key, joined by commas."
                        .formatted(Text.oneLine(term)));
    }
}
