package fairlead.api.kinds.copy;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.integrations.BuiltInKinds;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class CopiesTest {
    private static final Attempt ATTEMPT = new Attempt("workload-uid", 2);

    private final JobKind kind = BuiltInKinds.JOB;
    private final ObjectNode job = yaml("""
            apiVersion: batch/v1
            kind: Job
            metadata:
              name: train
              namespace: ml
              uid: job-uid
              resourceVersion: "7"
              generation: 2
              creationTimestamp: "2030-01-01T12:00:00Z"
              ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: nightly, uid: cron-uid}]
              finalizers: [example.com/audit]
              managedFields: [{manager: kubectl}]
              labels: {team: vision}
              annotations: {note: keep}
            spec:
              suspend: true
              managedBy: kueue.x-k8s.io/multikueue
              ttlSecondsAfterFinished: 0
              selector: {matchLabels: {batch.kubernetes.io/controller-uid: job-uid}}
              template:
                metadata:
                  labels:
                    app: train
                    controller-uid: job-uid
                    job-name: train
                    batch.kubernetes.io/controller-uid: job-uid
                    batch.kubernetes.io/job-name: train
                spec:
                  containers: [{name: main}]
                  nodeSelector: {zone: a}
                  tolerations: [{key: spot, operator: Exists}]
            status: {failed: 1}
            """);

    @Test
    void keepsTheNameAndNoOwnerFinalizerOrServerField() {
        assertThat(copy().without("spec")).isEqualTo(yaml("""
                apiVersion: batch/v1
                kind: Job
                metadata:
                  name: train
                  namespace: ml
                  labels: {team: vision}
                  annotations: {note: keep, fairlead.dev/pod-sets: '{"main":1}'}
                """));
    }

    @Test
    void runsAtOnceUnderTheWorkersOwnControllerAndHasNoTtl() {
        assertThat(copy().path("spec").propertyNames())
                .doesNotContain("suspend", "managedBy", "ttlSecondsAfterFinished");
    }

    @Test
    void dropsTheGeneratedSelectorAndItsLabelsInBothSpellings() {
        job.withObject("/metadata/labels").setAll(job.withObject("/spec/template/metadata/labels"));

        assertThat(copy().path("spec").has("selector")).isFalse();
        assertThat(copy().at("/spec/template/metadata/labels")).isEqualTo(yaml("{app: train}"));
        assertThat(copy().at("/metadata/labels")).isEqualTo(yaml("{team: vision, app: train}"));
    }

    @Test
    void keepsAManualSelectorAndTheLabelsThatItSelects() {
        job.withObject("/spec").put("manualSelector", true);

        assertThat(copy().at("/spec/selector")).isEqualTo(job.at("/spec/selector"));
        assertThat(copy().at("/spec/template/metadata")).isEqualTo(job.at("/spec/template/metadata"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kueue.x-k8s.io/queue-name",
                "fairlead.dev/started",
                "app.kubernetes.io/instance",
                "argocd.argoproj.io/tracking-id",
                "kustomize.toolkit.fluxcd.io/name",
                "meta.helm.sh/release-name",
                "applyset.kubernetes.io/part-of",
                "kubectl.kubernetes.io/last-applied-configuration"
            })
    void dropsWhatWouldMakeAToolOnTheWorkerClaimTheCopy(String key) {
        job.withObject("/metadata/labels").put(key, "x");
        job.withObject("/metadata/annotations").put(key, "x");

        assertThat(copy().at("/metadata/labels")).isEqualTo(yaml("{team: vision}"));
        assertThat(copy().at("/metadata/annotations"))
                .isEqualTo(yaml("{note: keep, fairlead.dev/pod-sets: '{\"main\":1}'}"));
    }

    @Test
    void fieldsOfALaterKubernetesSurvive() {
        var novelty = yaml("{emptyDir: {}, big: 9007199254740993}");
        job.withObject("/spec").set("novelty", novelty);
        job.withObject("/spec/template/spec").set("novelty", novelty);

        var sent = Copies.withAttemptLabels(kind, copy(), "hub-1", ATTEMPT);

        assertThat(List.of(sent.at("/spec/novelty"), sent.at("/spec/template/spec/novelty")))
                .containsExactly(novelty, novelty);
    }

    @Test
    void addsAFlavorsLabelsAndTolerationsToThePodsOwnWithoutRepeats() {
        var flavor = new PodSetInfo(
                Map.of(),
                Map.of(),
                Map.of("gpu", "h100"),
                List.of(yaml("{key: spot, operator: Exists}"), yaml("{key: gpu, operator: Exists}")));

        assertThat(Copies.prepare(kind, job, kind.templates(job, ReferencedObjects.NONE), Map.of("main", flavor))
                        .at("/spec/template/spec"))
                .isEqualTo(yaml("""
                containers: [{name: main}]
                nodeSelector: {zone: a, gpu: h100}
                tolerations: [{key: spot, operator: Exists}, {key: gpu, operator: Exists}]
                """));
    }

    @Test
    void theCopyAndItsPodsBelongToOneAttemptOfOneHub() {
        var sent = Copies.withAttemptLabels(kind, copy(), "hub-1", ATTEMPT);

        for (String path : List.of("/metadata/labels", "/spec/template/metadata/labels")) {
            assertThat(Attempt.of(Json.strings(sent.at(path)), "hub-1")).contains(ATTEMPT);
            assertThat(Attempt.of(Json.strings(sent.at(path)), "hub-2")).isEmpty();
        }
    }

    @Test
    void aTemplateCannotPassItsPodsOffAsAnotherAttempts() {
        job.withObject("/spec/template/metadata/labels").setAll(Json.tree(new Attempt("other", 1).labels("hub-1")));

        var sent = Copies.withAttemptLabels(kind, copy(), "hub-1", ATTEMPT);

        assertThat(Attempt.of(Json.strings(sent.at("/spec/template/metadata/labels")), "hub-1"))
                .contains(ATTEMPT);
    }

    @Test
    void leavesTheHubJobAsItWas() {
        var before = job.deepCopy();

        Copies.withAttemptLabels(
                kind,
                Copies.prepare(
                        kind,
                        job,
                        kind.templates(job, ReferencedObjects.NONE),
                        Map.of("main", new PodSetInfo(Map.of(), Map.of(), Map.of("a", "b"), List.of()))),
                "hub-1",
                ATTEMPT);

        assertThat(job).isEqualTo(before);
    }

    private ObjectNode copy() {
        return Copies.prepare(kind, job, kind.templates(job, ReferencedObjects.NONE), Map.of());
    }
}
