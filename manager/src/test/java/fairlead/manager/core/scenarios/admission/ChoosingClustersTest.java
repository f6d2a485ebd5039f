package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.core.harness.Samples.gang;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.harness.CoreFixture;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChoosingClustersTest extends CoreFixture {
    private static final ObjectKey CONFIG = ObjectKey.cluster("all");

    @BeforeEach
    void oneWorkerInEachRegion() {
        editWorker("worker1", "metadata: {labels: {region: us}}");
        editWorker("worker2", "metadata: {labels: {region: eu}}");
        connect("worker1");
        connect("worker2");
    }

    @Test
    void aSelectorAddsAnyNumberOfClustersToThoseListed() {
        setQuota(1000);
        edit(HubTypes.CONFIG, CONFIG, annotated("cluster-selector", "tier=edge"));
        for (int number = 1; number <= 24; number++) {
            register("edge" + number);
            editWorker("edge" + number, "metadata: {labels: {tier: %s}}".formatted(number == 24 ? "core" : "edge"));
            connect("edge" + number);
        }

        Set<String> used = new HashSet<>();
        for (int number = 1; number <= 25; number++) {
            submit(gang("job" + number, 1, 8));
            used.add(clusterOf("job" + number));
        }
        submit();

        assertThat(used).hasSize(25).contains("worker1", "worker2", "edge23").doesNotContain("", "edge24");
        assertThat(whyWaits("train").reason()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aConfigThatSelectsNothingSaysSo() {
        edit(HubTypes.CONFIG, CONFIG, annotated("cluster-selector", "tier=edge"));
        edit(HubTypes.CONFIG, CONFIG, "spec: {clusters: null}");

        assertThat(Conditions.of(statusOf(HubTypes.CHECK, "dispatch")).message("Active"))
                .startsWith("Its MultiKueueConfig lists no cluster and selects none.");
    }

    @Test
    void aMalformedSelectorIsNamedOnTheJob() {
        edit(HubTypes.CONFIG, CONFIG, annotated("cluster-selector", "tier in edge"));
        submit();

        assertThat(whyWaits("train").message()).contains("MultiKueueConfig all", "fairlead.dev/cluster-selector");
    }

    @Test
    void aJobsAnnotationOverridesItsQueues() {
        editQueue(annotated("required-clusters", "region=eu"));

        submit(gang("plain", 1, 1));
        submit(gang("own", 1, 1, annotated("required-clusters", "region=us")));
        submit(gang("other-rule", 1, 1, annotated("preferred-clusters", "region=us")));

        assertThat(Stream.of("plain", "own", "other-rule").map(this::clusterOf))
                .containsExactly("worker2", "worker1", "worker2");
    }

    @Test
    void aJobWithAMalformedAnnotationWaitsUntilItIsMended() {
        submit(gang("train", 1, 8, annotated("placement", "Random")));
        assertThat(whyWaits("train").message()).contains("Job ml/train", "fairlead.dev/placement", "\"Random\"");

        editJob(annotated("placement", "Spread"));

        assertThat(clusterOf("train")).isEqualTo("worker1");
    }

    @Test
    void aQueueWithAMalformedAnnotationAdmitsNothingAndStopsNothing() {
        submit(gang("running", 1, 1));
        editQueue(annotated("hold-room-after", "soon"));
        submit();

        assertThat(whyWaits("train").message()).contains("ClusterQueue fleet", "fairlead.dev/hold-room-after");
        assertThat(conditionsOf("running").has("Evicted")).isFalse();
    }

    @Test
    void aJobThatRunsOnTheHubIsWarnedThatItsChoiceHasNoEffect() {
        editQueue("spec: {admissionChecksStrategy: null}");

        submit(gang("plain", 1, 1, "spec: {managedBy: null}"));
        submit(gang("train", 1, 1, "spec: {managedBy: null}", annotated("preferred-clusters", "region=eu")));
        pass(Duration.ofSeconds(20));

        assertThat(eventReasons()).containsOnlyOnce("FieldsIgnored");
    }

    @Test
    void everyClusterCanBeSelectedByItsNameWhateverItsLabelSaid() {
        editWorker("worker1", "metadata: {labels: {fairlead.dev/name: worker2}}");

        submit(gang("train", 1, 1, annotated("required-clusters", "fairlead.dev/name=worker2")));
        pass(Duration.ofSeconds(7));

        assertThat(clusterOf("train")).isEqualTo("worker2");
        for (String name : List.of("worker1", "worker2")) {
            assertThat(Meta.of(get(HubTypes.WORKER_CLUSTER, ObjectKey.cluster(name)))
                            .labels())
                    .containsEntry("fairlead.dev/name", name)
                    .containsKey("region");
        }
    }

    @Test
    void aJobWhoseSelectorMatchesNoClusterFitsNoneUntilOneIsLabelled() {
        submit(gang("train", 1, 1, annotated("required-clusters", "region=asia")));

        assertThat(whyWaits("train"))
                .isEqualTo(
                        new Problem(
                                "FitsNoCluster",
                                "no cluster of ClusterQueue fleet matches fairlead.dev/required-clusters. Change that selector, or the labels of a WorkerCluster."));

        editWorker("worker2", "metadata: {labels: {region: asia}}");
        pass(Duration.ofSeconds(1));

        assertThat(clusterOf("train")).isEqualTo("worker2");
    }

    private static String annotated(String name, String value) {
        return "metadata: {annotations: {fairlead.dev/%s: '%s'}}".formatted(name, value);
    }
}
