package fairlead.api.kinds.progress;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A set of completion indexes, which a Job's status spells as "1,3-5,7". It is kept as ranges, because a Job may have
 * two billion indexes.
 *
 * @param ranges in ascending order, with a gap between any two
 */
record CompletionIndexes(List<Range> ranges) {
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,10})(?:-([0-9]{1,10}))?");

    /** From {@code first} to {@code last}, both included. */
    record Range(long first, long last) {
        @Override
        public String toString() {
            return first == last ? Long.toString(first) : first + (last == first + 1 ? "," : "-") + last;
        }
    }

    /** Skips malformed ranges, as the Job controller does. */
    static CompletionIndexes parse(String text) {
        return of(Stream.of(text.split(","))
                        .map(RANGE::matcher)
                        .filter(Matcher::matches)
                        .map(match -> new Range(
                                Long.parseLong(match.group(1)),
                                Long.parseLong(match.group(match.group(2) == null ? 1 : 2)))))
                .below(Integer.MAX_VALUE);
    }

    int size() {
        return (int) ranges.stream()
                .mapToLong(range -> range.last() - range.first() + 1)
                .sum();
    }

    CompletionIndexes plus(CompletionIndexes other) {
        return of(Stream.concat(ranges.stream(), other.ranges.stream()));
    }

    CompletionIndexes minus(CompletionIndexes other) {
        return complement().plus(other).complement();
    }

    CompletionIndexes below(int limit) {
        return of(ranges.stream().map(range -> new Range(range.first(), Math.min(range.last(), limit - 1L))));
    }

    @Override
    public String toString() {
        return ranges.stream().map(Range::toString).collect(Collectors.joining(","));
    }

    private CompletionIndexes complement() {
        List<Range> gaps = new ArrayList<>();
        long next = 0;
        for (Range range : ranges) {
            gaps.add(new Range(next, range.first() - 1));
            next = range.last() + 1;
        }
        gaps.add(new Range(next, Integer.MAX_VALUE));
        return of(gaps.stream());
    }

    /** Drops the empty ranges, and joins those that touch. */
    private static CompletionIndexes of(Stream<Range> ranges) {
        List<Range> joined = new ArrayList<>();
        ranges.filter(range -> range.first() <= range.last())
                .sorted(Comparator.comparingLong(Range::first))
                .forEachOrdered(range -> {
                    int end = joined.size() - 1;
                    if (end >= 0 && range.first() <= joined.get(end).last() + 1) {
                        Range before = joined.get(end);
                        joined.set(end, new Range(before.first(), Math.max(before.last(), range.last())));
                    } else {
                        joined.add(range);
                    }
                });
        return new CompletionIndexes(List.copyOf(joined));
    }
}
