package fairlead.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.resources.Resources;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MessageLimitsTest {
    private static final String ASSIGN =
            "{'type':'Assign','attempt':{'workloadUid':'u','number':1},'job':{'a':%s}}".replace('\'', '"');

    @Test
    void nestingAndStringsPassUpToTheirLimitAndNoFurther() {
        assertThat(Wire.decode(nested(JsonLimits.MAX_DEPTH - 2))).isInstanceOf(Message.Assign.class);
        assertThat(Wire.decode(string(JsonLimits.MAX_STRING_LENGTH))).isInstanceOf(Message.Assign.class);

        assertThatThrownBy(() -> Wire.decode(nested(JsonLimits.MAX_DEPTH - 1))).hasMessageContaining("128 levels");
        assertThatThrownBy(() -> Wire.decode(string(JsonLimits.MAX_STRING_LENGTH + 1)))
                .hasMessageContaining("4194304 characters in a string");
    }

    @Test
    @Timeout(120)
    @Tag("slow")
    void aSmallHeapReadsTheLargestWorkerAndRefusesWhatIsPastTheLimits() throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx384m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        UnderACappedHeap.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

            assertThat(output)
                    .containsSubsequence(
                            "read 5000 nodes and 10000 pods",
                            "4000000 JSON tokens",
                            "128 levels of nesting",
                            "characters in a string",
                            "in a name",
                            "in a number");
            assertThat(jvm.waitFor()).as(output).isZero();
        } finally {
            jvm.destroyForcibly();
        }
    }

    private static String nested(int depth) {
        return ASSIGN.formatted("[".repeat(depth) + "]".repeat(depth));
    }

    private static String string(int length) {
        return ASSIGN.formatted('"' + "x".repeat(length) + '"');
    }

    static final class UnderACappedHeap {
        private UnderACappedHeap() {}

        public static void main(String[] args) {
            readTheLargestWorker();
            refuse("[", "{},");
            refuse("", "[");
            refuse("\"", "x");
            refuse("{\"", "x");
            refuse("", "1");
        }

        /** Sends a message that is as large as a socket lets through. */
        private static void refuse(String start, String filler) {
            String head = ASSIGN.substring(0, ASSIGN.indexOf('%')) + start;
            try {
                Wire.decode(head + filler.repeat((Wire.MAX_MESSAGE_BYTES - head.length()) / filler.length()));
                throw new AssertionError("It was read.");
            } catch (InvalidInputException refusal) {
                System.out.println(refusal.getMessage());
            }
        }

        private static void readTheLargestWorker() {
            String text = Wire.encode(largestWorker());
            if (text.length() <= Wire.MAX_MESSAGE_BYTES && Wire.decode(text) instanceof Message.Inventory read) {
                long pods = read.attempts().get(0).bound().values().stream()
                        .mapToLong(taken -> taken.get(Resources.PODS))
                        .sum();
                System.out.printf(
                        "read %d nodes and %d pods in %d bytes%n", read.nodes().size(), pods, text.length());
            }
        }

        /** GPU nodes with 120 labels each, as Node Feature Discovery leaves them, and one job across them all. */
        private static Message.Inventory largestWorker() {
            Map<String, String> labels = new HashMap<>();
            for (int i = 1; i < 120; i++) {
                labels.put("feature.node.kubernetes.io/cpu-cpuid.AVX512FEATURE" + i, "true");
            }
            Resources room = new Resources(Map.of(
                    "cpu",
                    191_450L,
                    "memory",
                    2L << 40,
                    "ephemeral-storage",
                    1L << 40,
                    "nvidia.com/gpu",
                    8L,
                    "pods",
                    110L));
            Resources taken = new Resources(Map.of("cpu", 64_000L, "nvidia.com/gpu", 8L, "pods", 2L));
            List<NodeInfo> nodes = new ArrayList<>();
            Map<String, Resources> bound = new HashMap<>();
            for (int i = 0; i < 5000; i++) {
                String name = "ip-10-0-%d-%d.eu-central-1.compute.internal".formatted(i / 250, i % 250);
                labels.put("kubernetes.io/hostname", name);
                nodes.add(NodeInfo.empty(name, labels, List.of(new NodeTaint("nvidia.com/gpu", "", "NoSchedule")), room)
                        .less(taken));
                bound.put(name, taken);
            }
            AttemptReport job = new AttemptReport(
                    new Attempt("u", 1),
                    new ObjectKey("ml", "train"),
                    AttemptReport.Phase.RUNNING,
                    Json.object(),
                    Map.of(),
                    bound,
                    false,
                    false,
                    "",
                    null);
            return new Message.Inventory(KindSupport.NONE, nodes, List.of(job), List.of("ml"));
        }
    }
}
