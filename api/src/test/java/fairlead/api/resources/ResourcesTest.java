package fairlead.api.resources;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ResourcesTest {
    @Test
    void zeroIsTheSameAsNone() {
        assertThat(of("{cpu: 0}")).isEqualTo(Resources.NONE);
    }

    @Test
    void addsAndComparesEachResourceByItself() {
        var small = of("{cpu: 500m, memory: 2Gi}");
        var gpu = of("{cpu: 2, nvidia.com/gpu: 1}");

        assertThat(small.plus(gpu)).isEqualTo(of("{cpu: 2500m, memory: 2Gi, nvidia.com/gpu: 1}"));
        assertThat(small.max(gpu)).isEqualTo(of("{cpu: 2, memory: 2Gi, nvidia.com/gpu: 1}"));
    }

    @Test
    void anOvercommittedNodeHasNothingFreeRatherThanLess() {
        assertThat(of("{cpu: 1, memory: 2Gi}").minus(of("{cpu: 3, memory: 1Gi, pods: 1}")))
                .isEqualTo(of("{memory: 1Gi}"));
    }

    @Test
    void theScarcestResourceDecidesHowManyFit() {
        var node = of("{cpu: 64, nvidia.com/gpu: 7}");

        assertThat(node.holds(of("{cpu: 1, nvidia.com/gpu: 2}"))).isEqualTo(3);
        assertThat(node.holds(of("{cpu: 1, amd.com/gpu: 1}"))).isZero();
    }

    @Test
    void zeroPodsNeedNothing() {
        assertThat(of("{memory: 8Ei}").times(0)).isEqualTo(Resources.NONE);
    }

    @Test
    void sumsAndProductsAreExactOrStopAtTheLargestLong() {
        var random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            long a = random.nextLong() >>> (1 + random.nextInt(3));
            long b = random.nextLong() >>> (random.nextBoolean() ? 1 : 60);

            assertThat(memory(a).plus(memory(b)))
                    .isEqualTo(capped(BigInteger.valueOf(a).add(BigInteger.valueOf(b))));
            assertThat(memory(a).times(b))
                    .isEqualTo(capped(BigInteger.valueOf(a).multiply(BigInteger.valueOf(b))));
        }
    }

    private static Resources of(String list) {
        return Resources.parse(yaml(list));
    }

    private static Resources memory(long bytes) {
        return new Resources(Map.of("memory", bytes));
    }

    private static Resources capped(BigInteger bytes) {
        return memory(bytes.min(BigInteger.valueOf(Long.MAX_VALUE)).longValueExact());
    }
}
