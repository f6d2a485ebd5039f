package fairlead.manager.core.status;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;

/** Running sums that cannot overflow, so an absurdly large request leaves no trace once it is taken away again. */
final class ExactSums<K> {
    private static final BigInteger LARGEST = BigInteger.valueOf(Long.MAX_VALUE);

    private final Map<K, BigInteger> sums = new HashMap<>();

    /** {@code times} is negative to take away. */
    void add(Map<K, Long> amounts, long times) {
        amounts.forEach((key, amount) -> {
            sums.merge(key, BigInteger.valueOf(amount).multiply(BigInteger.valueOf(times)), BigInteger::add);
            sums.remove(key, BigInteger.ZERO);
        });
    }

    /** Each sum is capped at the largest long. */
    Map<K, Long> toMap() {
        Map<K, Long> capped = new HashMap<>();
        sums.forEach((key, sum) -> capped.put(key, sum.min(LARGEST).longValue()));
        return capped;
    }
}
