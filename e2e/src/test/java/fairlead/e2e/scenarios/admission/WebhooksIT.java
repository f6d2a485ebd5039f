package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Portable;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the hub's API server makes of the webhooks for queues and for unlabelled jobs. */
class WebhooksIT extends Scenario {
    @ParameterizedTest
    @CsvSource({"v1beta1, cohort", "v1beta2, cohortName"})
    @Portable
    void anInvalidQueueIsRefusedAtApplyInEitherVersion(String version, String cohortField) {
        String queue = """
                apiVersion: kueue.x-k8s.io/%s
                kind: ClusterQueue
                metadata: {name: NAME}
                spec:
                  %s: NAME
                  resourceGroups:
                  - coveredResources: [cpu]
                    flavors: [{name: NAME, resources: [{name: cpu, nominalQuota: 4, lendingLimit: LIMIT}]}]
                """.formatted(version, cohortField);

        assertThatThrownBy(() -> tenant.apply(queue.replace("LIMIT", "5")))
                .hasMessageContaining("is 5, above the nominalQuota of 4");
        tenant.apply(queue.replace("LIMIT", "4"));
        assertThatThrownBy(() -> tenant.apply(queue.replace("LIMIT", "6")))
                .hasMessageContaining("is 6, above the nominalQuota of 4");
    }

    @Test
    @Portable
    void anObjectThatHadNoSpecIsJudgedAndWarnedAboutToo() {
        tenant.apply("{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: NAME}}");

        assertThatThrownBy(() -> tenant.kubectl(
                        "patch",
                        "resourceflavor",
                        tenant.name,
                        "--type=merge",
                        "-p",
                        "{\"spec\":{\"nodeLabels\":{\"zone\":\"a b\"}}}"))
                .hasMessageContaining("\"a b\" is not a label value");
        assertThat(tenant.tryKubectl(
                                fleet.hub(), "annotate", "resourceflavor", tenant.name, "fairlead.dev/placement=Pack")
                        .err())
                .contains("Warning: Fairlead does not act on fairlead.dev/placement of a ResourceFlavor.");
    }

    @Test
    void unlabelledJobsGoToTheDefaultQueueForAsLongAsItExists() {
        tenant.open();
        tenant.apply("""
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: LocalQueue
                metadata: {name: default, namespace: NAME}
                spec: {clusterQueue: NAME}
                """);
        assertThat(queueGivenTo(unlabelled())).isEqualTo("default");

        SubmittedJob submitted = tenant.submit(unlabelled().brief()).awaitEnd("Complete");
        assertThat(Json.text(submitted.workload().at("/spec/queueName"))).isEqualTo("default");
        assertThat(queueGivenTo(ownedBy("batch/v1", "CronJob"))).isEqualTo("default");

        assertThat(queueGivenTo(ownedBy("jobset.x-k8s.io/v1alpha2", "JobSet"))).isNull();
        assertThat(queueGivenTo(unlabelled().labelled(Names.ORIGIN_LABEL, "some-hub")))
                .isNull();

        tenant.kubectl("delete", "localqueue", "default");
        // The API server's cache may see the change to the queue later than this test does.
        eventually(() -> assertThatCode(
                        () -> assertThat(queueGivenTo(unlabelled())).isNull())
                .doesNotThrowAnyException());
    }

    private static TestJob unlabelled() {
        return job("plain").with(job -> job.getMetadata().getLabels().clear());
    }

    private static TestJob ownedBy(String apiVersion, String kind) {
        var owner = new OwnerReferenceBuilder()
                .withApiVersion(apiVersion)
                .withKind(kind)
                .withName("parent")
                .withUid("parent")
                .withController(true)
                .build();
        return unlabelled().with(job -> job.getMetadata().setOwnerReferences(List.of(owner)));
    }

    /** The queue that a dry run gives the job, or null. */
    private String queueGivenTo(TestJob job) {
        Job probe = job.build();
        probe.getMetadata().setName("probe");
        return fleet.hub()
                .client()
                .resource(probe)
                .inNamespace(tenant.name)
                .dryRun()
                .create()
                .getMetadata()
                .getLabels()
                .get(Names.QUEUE_LABEL);
    }
}
