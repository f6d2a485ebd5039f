package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementRulesTest extends SchedulerHarness {
    private static final JobRequest NODE = in("a").gpus(8);

    @BeforeEach
    void twoRegions() {
        queue("a", gpus(100));
        worker("us", "cost: 2").nodes(2, 8);
        worker("eu", "cost: 1").nodes(2, 8);
        clusters.keySet()
                .forEach(name ->
                        apply(HubTypes.WORKER_CLUSTER, name, "metadata: {labels: {region: %s}}".formatted(name)));
    }

    @ParameterizedTest
    @CsvSource({"Cheapest, eu eu us us", "ListOrder, us us eu eu", "Spread, us eu us eu"})
    void theQueueSaysInWhichOrderClustersFill(String placement, String expected) {
        annotateQueue("a", Names.PLACEMENT_ANNOTATION, placement);

        assertThat(submit(4, NODE)).extracting(FakeJob::outcome).containsExactly(expected.split(" "));
    }

    @Test
    void packFillsTheBusiestCluster() {
        annotateQueue("a", Names.PLACEMENT_ANNOTATION, "Pack");
        run(NODE.annotated(Names.REQUIRED_CLUSTERS_ANNOTATION, "region=eu"));

        assertThat(submit(2, NODE)).extracting(FakeJob::outcome).containsExactly("eu", "us");
    }

    @Test
    void aJobWaitsForTheClustersThatItRequires() {
        List<FakeJob> three = submit(3, NODE.annotated(Names.REQUIRED_CLUSTERS_ANNOTATION, "region=us"));

        assertThat(three).extracting(FakeJob::outcome).containsExactly("us", "us", "WaitingForCapacity");
        assertThat(three.get(2).why().message()).contains("eu does not match fairlead.dev/required-clusters");
    }

    @Test
    void aJobSpillsOverFromTheClustersThatItPrefers() {
        assertThat(submit(3, NODE.annotated(Names.PREFERRED_CLUSTERS_ANNOTATION, "region=us")))
                .extracting(FakeJob::outcome)
                .containsExactly("us", "us", "eu");
    }

    @Test
    void aJobsSelectorOverridesItsQueues() {
        annotateQueue("a", Names.REQUIRED_CLUSTERS_ANNOTATION, "region=us");

        assertThat(submit(NODE).outcome()).isEqualTo("us");
        assertThat(submit(NODE.annotated(Names.REQUIRED_CLUSTERS_ANNOTATION, "region=eu"))
                        .outcome())
                .isEqualTo("eu");
    }

    @Test
    void aSelectorOnTheConfigAddsClustersThatItDoesNotList() {
        apply(HubTypes.CONFIG, "all", "spec: {clusters: [us]}");
        List<FakeJob> three = submit(3, NODE);
        assertThat(started(three)).isEqualTo(2);

        apply(HubTypes.CONFIG, "all", "metadata: {annotations: {fairlead.dev/cluster-selector: region}}");

        assertThat(three.get(2).outcome()).isEqualTo("eu");
    }

    @Test
    void aCordonedClusterKeepsItsJobsAndNobodyIsEvictedThereForRoom() {
        queue("a", EVICTS_LOWER);
        run(in("a").pods(2).gpus(8));
        worker("eu", "cordon: true");
        List<FakeJob> elsewhere = run(2, NODE.priority(1));

        submit(NODE.pods(2).priority(2));

        assertThat(victims()).isEqualTo(elsewhere);
    }

    @Test
    void aClusterThatLacksTheNamespaceIsPassedOverUntilItHasIt() {
        worker("eu").namespaces = Set.of("default");
        run(2, NODE);
        FakeJob third = submit(NODE);
        assertThat(third.why().message()).contains("eu has no namespace ml");

        worker("eu").namespaces = Set.of("default", "ml");

        assertThat(third.outcome()).isEqualTo("eu");
    }
}
