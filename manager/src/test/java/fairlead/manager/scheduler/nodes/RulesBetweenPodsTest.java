package fairlead.manager.scheduler.nodes;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Zone a has the nodes a1 and a2, and zone b has b1. Each holds two of the pods, which have the label app=train. */
class RulesBetweenPodsTest {
    private static final Resources ROOM = Resources.parse(yaml("{cpu: 2, pods: 110}"));

    private final Map<String, NodeInfo> nodes = new TreeMap<>();
    private final List<NodePool> pools = new ArrayList<>();

    @BeforeEach
    void addNodes() {
        List.of("a1", "a2", "b1")
                .forEach(name ->
                        nodes.put(name, NodeInfo.empty(name, Map.of("zone", name.substring(0, 1)), List.of(), ROOM)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ports: [{hostPort: 80}]                    | 2
            ports: [{hostPort: 80, protocol: UDP}]     | 3
            ports: [{hostPort: 80, hostIP: 10.0.0.1}]  | 2
            ports: [{containerPort: 80}]               | 6
            """)
    void aHostPortIsTakenOnceOnEachNode(String ports, int most) {
        reside("a1", "spec: {containers: [{ports: [{hostPort: 80}]}]}");

        assertThat(most(pods("main", "containers: [{%s, resources: {requests: {cpu: 1}}}]".formatted(ports))))
                .isEqualTo(most);
    }

    @ParameterizedTest
    @CsvSource({
        "podAntiAffinity, train, 2",
        "podAntiAffinity, cache, 4",
        "podAffinity, train, 4",
        "podAffinity, cache, 2",
        "podAffinity, absent, 0"
    })
    void affinityAndAntiAffinityGoByZone(String rule, String app, int most) {
        reside("b1", "metadata: {labels: {app: cache}}");

        assertThat(most(pods("main", byZone(rule, app)))).isEqualTo(most);
    }

    @Test
    void anotherPodsAntiAffinityClosesItsZone() {
        reside("a1", "spec: {%s}".formatted(byZone("podAntiAffinity", "train")));

        assertThat(most(pods("main", "priority: 0"))).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"1, false, 5", "2, false, 6", "1, true, 2"})
    void spreadIsLimitedByTheSmallestZoneEvenIfThatIsCordoned(int maxSkew, boolean hasCordonedZone, int most) {
        if (hasCordonedZone) {
            nodes.put("c1", NodeInfo.empty("c1", Map.of("zone", "c"), List.of(), Resources.NONE));
        }

        assertThat(most(pods("main", spread(maxSkew)))).isEqualTo(most);
    }

    @Test
    void aPoolThatDeclaresNoZoneStillGrowsForSpreadPods() {
        nodes.clear();
        pools.add(new NodePool("p", Map.of("pool", "p"), List.of(), ROOM, 2, Duration.ofMinutes(1)));

        assertThat(most(pods("main", spread(1)))).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({
        "2, 2, false, true",
        "3, 1, false, false",
        "2, 3, false, false",
        "1, 4, false, true",
        "2, 2, true, false"
    })
    void eachJobOfAnExclusiveJobSetTakesAZoneWithoutOtherJobSets(
            int jobs, int podsPerJob, boolean anotherRuns, boolean fits) {
        if (anotherRuns) {
            reside("a1", "metadata: {labels: {jobset.sigs.k8s.io/job-key: x}}");
        }
        PodSet pods = pods("main", "priority: 0").withCount(jobs * podsPerJob);

        assertThat(fits(pods.withInterPod(
                        pods.interPod().withExclusive(new InterPodRules.Exclusive("zone", podsPerJob)))))
                .isEqualTo(fits);
    }

    @Test
    void podsThatSeekAnotherPodSetArePlacedAfterIt() {
        PodSet driver = pods("driver", "nodeName: b1");
        PodSet seeker = pods("workers", byZone("podAffinity", "driver"));
        driver = driver.withInterPod(driver.interPod().withLabels(Map.of("app", "driver")));

        assertThat(fits(seeker, driver)).isTrue();
        assertThat(fits(seeker.withCount(2), driver)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"0, 6", "-4, 6", "-5, 5"})
    void aPlaceholdersRoomCountsOnlyForPodsThatPreemptIt(int priority, int most) {
        nodes.compute(
                "a1",
                (name, node) ->
                        node.withPlaceholders(List.of(new NodeInfo.Placeholder(-5, Resources.NONE.with("cpu", 1000)))));
        PodSet pods = pods("main", "priority: 0");

        assertThat(most(pods.withInterPod(pods.interPod().preemptingBelow(priority))))
                .isEqualTo(most);
    }

    private static String byZone(String rule, String app) {
        return "affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: %s}}}]}}"
                .formatted(rule, app);
    }

    private static String spread(int maxSkew) {
        return "topologySpreadConstraints: [{topologyKey: zone, maxSkew: %d, labelSelector: {matchLabels: {app: train}}}]"
                .formatted(maxSkew);
    }

    private static PodSet pods(String name, String spec) {
        ObjectNode pod =
                yaml("{metadata: {labels: {app: train}}, spec: {containers: [{resources: {requests: {cpu: 1}}}]}}");
        pod.withObjectProperty("spec").setAll(yaml(spec));
        return PodSet.parse(name, 1, pod).withInterPod(InterPodRules.parse("ml", pod));
    }

    private void reside(String node, String pod) {
        nodes.compute(
                node, (name, before) -> before.with(before.free(), List.of(InterPodRules.parse("ml", yaml(pod)))));
    }

    private long most(PodSet pods) {
        return IntStream.rangeClosed(1, 7)
                .filter(count -> fits(pods.withCount(count)))
                .count();
    }

    private boolean fits(PodSet... podSets) {
        NodeSnapshot room = NodeSnapshot.of("w", nodes.values(), pools, Set.of());
        Optional<Fit> fit = Fit.on(new Gang(List.of(podSets), Map.of(), ClusterReviews.NONE), room);
        fit.ifPresent(found -> assertThat(found.holdsOn(room)).isTrue());
        return fit.isPresent();
    }
}
