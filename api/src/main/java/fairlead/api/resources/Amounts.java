package fairlead.api.resources;

import fairlead.api.ArrayMap;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongBinaryOperator;

/** Positive amounts, sorted by name. They are in primitive arrays, since the scheduler adds them constantly. */
final class Amounts extends ArrayMap<Long> {
    private final long[] amounts;

    private Amounts(String[] names, long[] amounts) {
        super(names);
        this.amounts = amounts;
    }

    static Amounts of(Map<String, Long> map) {
        if (map instanceof Amounts same) {
            return same;
        }
        String[] names = map.keySet().toArray(String[]::new);
        Arrays.sort(names);
        long[] amounts = new long[names.length];
        for (int i = 0; i < names.length; i++) {
            amounts[i] = Objects.requireNonNull(map.get(names[i]));
            names[i] = names[i].intern();
        }
        return positive(names, amounts, names.length);
    }

    long of(String name) {
        int index = indexOf(name);
        return index < 0 ? 0 : amounts[index];
    }

    long holds(Amounts each) {
        long times = Long.MAX_VALUE;
        for (int i = 0; i < each.keys.length && times > 0; i++) {
            times = Math.min(times, of(each.keys[i]) / each.amounts[i]);
        }
        return times;
    }

    /** Applies the operator for every name that either has. */
    Amounts combine(Amounts other, LongBinaryOperator operator) {
        String[] names = new String[keys.length + other.keys.length];
        long[] results = new long[names.length];
        int count = 0;
        for (int ours = 0, theirs = 0; ours < keys.length || theirs < other.keys.length; count++) {
            int order = ours == keys.length
                    ? 1
                    : theirs == other.keys.length ? -1 : compare(keys[ours], other.keys[theirs]);
            names[count] = order <= 0 ? keys[ours] : other.keys[theirs];
            results[count] =
                    operator.applyAsLong(order <= 0 ? amounts[ours++] : 0, order >= 0 ? other.amounts[theirs++] : 0);
        }
        return positive(names, results, count);
    }

    @Override
    protected Long valueAt(int index) {
        return amounts[index];
    }

    @Override
    protected int indexOf(String name) {
        if (keys.length > 8) {
            return super.indexOf(name);
        }
        for (int i = 0; i < keys.length; i++) {
            if (keys[i].equals(name)) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Amounts same
                ? Arrays.equals(amounts, same.amounts) && Arrays.equals(keys, same.keys)
                : super.equals(other);
    }

    @Override
    public int hashCode() {
        int sum = 0;
        for (int i = 0; i < keys.length; i++) {
            sum += keys[i].hashCode() ^ Long.hashCode(amounts[i]);
        }
        return sum;
    }

    /** Names are interned, so {@code equals} usually succeeds on identity and spares the comparison. */
    private static int compare(String ours, String theirs) {
        return ours.equals(theirs) ? 0 : ours.compareTo(theirs);
    }

    /** Overwrites the arrays. */
    private static Amounts positive(String[] names, long[] amounts, int count) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (amounts[i] > 0) {
                names[kept] = names[i];
                amounts[kept++] = amounts[i];
            }
        }
        return new Amounts(Arrays.copyOf(names, kept), Arrays.copyOf(amounts, kept));
    }
}
