package fairlead.api.nodes;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.kube.Syntax;
import fairlead.api.nodes.Requirement.Operator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Label selectors as {@code kubectl --selector} takes them: {@code region=eu,tier notin (spot),!retired}. */
public final class LabelSelectors {
    private static final int MAX_LENGTH = 4096;

    private static final String KEY = "((?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?" + Syntax.NAME + ")";
    private static final String VALUE = "(?:" + Syntax.NAME + ")?";
    private static final Pattern PRESENCE = Pattern.compile("(!?)\\s*" + KEY);
    private static final Pattern EQUALITY = Pattern.compile(KEY + "\\s*(==?|!=)\\s*(" + VALUE + ")");
    private static final Pattern SET = Pattern.compile(KEY + "\\s+(in|notin)\\s*\\(\\s*+([^()]++)\\)");
    private static final Pattern COMPARISON = Pattern.compile(KEY + "\\s*([<>])\\s*([0-9]{1,18})");
    private static final Pattern COMMA_OUTSIDE_BRACKETS = Pattern.compile(",(?![^()]*+\\))");

    private LabelSelectors() {}

    /** Blank text selects everything. An error names only the text; the caller adds where it came from. */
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

    private static Requirement requirement(String term) {
        Matcher presence = PRESENCE.matcher(term);
        if (presence.matches()) {
            return new Requirement(
                    presence.group(2),
                    presence.group(1).isEmpty() ? Operator.EXISTS : Operator.DOES_NOT_EXIST,
                    List.of());
        }
        Matcher equality = EQUALITY.matcher(term);
        if (equality.matches()) {
            return new Requirement(
                    equality.group(1),
                    equality.group(2).equals("!=") ? Operator.NOT_IN : Operator.IN,
                    List.of(equality.group(3)));
        }
        Matcher comparison = COMPARISON.matcher(term);
        if (comparison.matches()) {
            return new Requirement(
                    comparison.group(1),
                    comparison.group(2).equals(">") ? Operator.GT : Operator.LT,
                    List.of(comparison.group(3)));
        }
        Matcher set = SET.matcher(term);
        if (set.matches()) {
            List<String> values =
                    Stream.of(set.group(3).split(",", -1)).map(String::strip).toList();
            if (values.stream().allMatch(value -> value.matches(VALUE))) {
                return new Requirement(set.group(1), set.group(2).equals("in") ? Operator.IN : Operator.NOT_IN, values);
            }
        }
        throw new InvalidInputException(
                "\"%s\" is not part of a label selector. Write key=value, key!=value, key in (a,b), key or !key, joined by commas."
                        .formatted(Text.oneLine(term)));
    }
}
