package fairlead.api;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes writes them, which is how Go does: {@code 1m30s}, {@code 500ms}, {@code -1.5h}. */
public final class Durations {
    private static final int MAX_LENGTH = 100;
    private static final Pattern TERM = Pattern.compile("([0-9]+\\.?[0-9]*|\\.[0-9]+)([^0-9.]+)");
    private static final Map<String, Duration> UNITS = Map.of(
            "ns", Duration.ofNanos(1),
            "us", Duration.ofNanos(1_000),
            "µs", Duration.ofNanos(1_000), // The micro sign.
            "μs", Duration.ofNanos(1_000), // The Greek letter.
            "ms", Duration.ofMillis(1),
            "s", Duration.ofSeconds(1),
            "m", Duration.ofMinutes(1),
            "h", Duration.ofHours(1));

    private Durations() {}

    /** The error message names only the text; the caller adds where the text came from. */
    public static Duration parse(String text) {
        boolean negative = text.startsWith("-");
        String terms = negative || text.startsWith("+") ? text.substring(1) : text;
        if (terms.equals("0")) {
            return Duration.ZERO;
        }
        if (terms.isEmpty() || terms.length() > MAX_LENGTH) {
            throw malformed(text);
        }
        BigDecimal nanos = BigDecimal.ZERO;
        Matcher term = TERM.matcher(terms);
        for (int start = 0; start < terms.length(); start = term.end()) {
            Duration unit = term.region(start, terms.length()).lookingAt() ? UNITS.get(term.group(2)) : null;
            if (unit == null) {
                throw malformed(text);
            }
            nanos = nanos.add(new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(unit.toNanos())));
        }
        if (nanos.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new InvalidInputException(
                    "\"%s\" is longer than a duration can be. Stay under 292 years.".formatted(text));
        }
        return Duration.ofNanos(negative ? -nanos.longValue() : nanos.longValue());
    }

    private static InvalidInputException malformed(String text) {
        String shown = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
        return new InvalidInputException(
                "\"%s\" is not a duration. Write numbers with the units h, m, s or ms, such as 1m30s."
                        .formatted(shown));
    }
}
