package fairlead.manager.webhook.rules;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.Manifests.job;
import static fairlead.manager.Manifests.patched;
import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.faults.RefundedRetries;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** ReapplyIT shows the same with kubectl and a real API server's field manager. */
class ApplyRulesTest {
    private static final String KUBECTL = "kubectl-client-side-apply";
    private static final String SUSPEND = "spec: {suspend: true}";
    private static final String STARTED = "metadata: {annotations: {fairlead.dev/started: uid/1}}";
    private static final String FLUX_WITH_SUSPEND = owner("flux", "Apply", "'f:template': {}, 'f:suspend': {}");
    private static final String FLUX_WITHOUT = owner("flux", "Apply", "'f:template': {}");

    private final ObjectNode manifest = patched(job("train"), SUSPEND);
    private final ObjectNode running =
            patched(patched(job("train"), STARTED), "spec: {suspend: false, managedBy: kueue.x-k8s.io/multikueue}");

    @ParameterizedTest
    @ValueSource(strings = {KUBECTL, "argocd-controller"})
    void aClientSideApplyThatSaysSuspendAgainChangesNothing(String tool) {
        var stored = withManifestSuspend(lastApplied(running, manifest), true);
        var sent = owned(patched(stored, SUSPEND), owner(tool, "Update", "'f:suspend': {}"));

        var allowed = (Verdict.Allow) ApplyRules.onUpdate(JOB, stored, sent, tool, JobContext.PLAIN);

        assertThat(allowed.object()).isEqualTo(stored);
        assertThat(allowed.warnings()).singleElement().asString().contains("runs on", "kubectl patch");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kubectl-patch", "kubectl-edit", ""})
    void aPatchOrAnEditStopsTheJobWhateverItsManifestSays(String writer) {
        var stored = owned(withManifestSuspend(lastApplied(running, manifest), true), FLUX_WITH_SUSPEND);

        assertThat(stops(stored, patched(stored, SUSPEND), writer)).isTrue();
    }

    @Test
    void aManifestThatIsChangedToSuspendStopsTheJob() {
        var clientSide = lastApplied(running, job("train"));
        var serverSide = owned(withManifestSuspend(running, false), FLUX_WITHOUT);

        assertThat(stops(clientSide, lastApplied(patched(running, SUSPEND), manifest), KUBECTL))
                .isTrue();
        assertThat(stops(serverSide, owned(patched(serverSide, SUSPEND), FLUX_WITH_SUSPEND), "flux"))
                .isTrue();
        assertThat(stops(
                        withManifestSuspend(running, false),
                        patched(withManifestSuspend(running, false), SUSPEND),
                        "helm"))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"flux", "helm"})
    void aToolWithoutALastAppliedManifestIsJudgedByTheManifestSuspendAnnotation(String tool) {
        var created = (Verdict.Allow)
                ApplyRules.onCreate(JOB, manifest, tool, JobRules.onCreate(JOB, manifest, JobContext.PLAIN));
        var stored = owned(patched(patched(created.object(), STARTED), "spec: {suspend: false}"), FLUX_WITH_SUSPEND);

        assertThat(update(stored, patched(stored, SUSPEND), tool)).isEqualTo(stored);
    }

    @Test
    void aRunningJobThatIsRestoredFromABackupKeepsItsManifestSuspend() {
        var backup = withManifestSuspend(running, true);

        var restored = (Verdict.Allow)
                ApplyRules.onCreate(JOB, backup, "velero", JobRules.onCreate(JOB, backup, JobContext.PLAIN));

        assertThat(manifestSuspendOf(restored.object())).isEqualTo("true");
    }

    @Test
    void aJobFromBeforeTheUpgradeRunsOnToo() {
        var clientSide = lastApplied(running, manifest);
        var serverSide = owned(running, FLUX_WITHOUT, owner("fairlead", "Update", "'f:suspend': {}"));

        assertThat(stops(clientSide, patched(clientSide, SUSPEND), KUBECTL)).isFalse();
        assertThat(stops(running, patched(running, SUSPEND), "helm")).isFalse();
        assertThat(stops(serverSide, owned(patched(running, SUSPEND), FLUX_WITH_SUSPEND), "flux"))
                .isFalse();
    }

    @Test
    void anApplyOfThatOneFieldOrAPatchUnderTheAppliersNameIsDeliberate() {
        var stored = owned(withManifestSuspend(running, true), FLUX_WITH_SUSPEND);
        var suspended = patched(stored, SUSPEND);

        assertThat(stops(stored, owned(suspended, FLUX_WITHOUT, owner("ui", "Apply", "'f:suspend': {}")), "ui"))
                .isTrue();
        assertThat(stops(stored, owned(suspended, FLUX_WITHOUT, owner("flux", "Update", "'f:suspend': {}")), "flux"))
                .isTrue();
    }

    @Test
    void onlyTheManifestsOwnWriterChangesTheManifestSuspend() {
        var stored = owned(withManifestSuspend(running, true), FLUX_WITH_SUSPEND);
        var secondWriter = owned(stored, FLUX_WITH_SUSPEND, owner("ui", "Apply", "'f:ttlSecondsAfterFinished': {}"));
        var beforeTidying = owned(stored, FLUX_WITH_SUSPEND, owner("kubectl-annotate", "Update", ""));

        assertThat(manifestSuspendOf(update(stored, stored, "flux"))).isEqualTo("false");
        assertThat(manifestSuspendOf(update(stored, secondWriter, "ui"))).isEqualTo("true");
        assertThat(manifestSuspendOf(update(beforeTidying, stored, "flux"))).isEqualTo("true");
        assertThat(manifestSuspendOf(update(stored, withManifestSuspend(stored, false), "kubectl-annotate")))
                .isEqualTo("true");
    }

    @Test
    void aChangedManifestIsAnEditEvenIfItStillSaysSuspend() {
        var stored = lastApplied(running, manifest);
        var edit = "spec: {parallelism: 2, suspend: true}";
        var sent = lastApplied(patched(stored, edit), patched(manifest, edit));

        assertThat(ApplyRules.onUpdate(JOB, stored, sent, KUBECTL, JobContext.PLAIN))
                .isInstanceOfSatisfying(
                        Verdict.Deny.class, deny -> assertThat(deny.message()).contains("spec.parallelism"));
    }

    @Test
    void anUnchangedManifestKeepsTheDefaultsOfAnOperatorsWebhook() {
        var sent = lastApplied(running, job("train"));
        var stored = patched(sent, "spec: {completionMode: Indexed}");

        assertThat(update(stored, sent, KUBECTL)).isEqualTo(stored);
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "kubernetes.io/job-controller"})
    void aManifestDoesNotHandTheJobBackToTheHubsController(String managedBy) {
        assertThat(update(running, patched(running, "spec: {managedBy: %s}".formatted(managedBy)), "kubectl-replace"))
                .isEqualTo(running);
    }

    @Test
    void whatWasInjectedIntoAListSurvivesItsReplacementButAnEditIsRefused() {
        var written = patched(
                job(
                        "ray.io/raycluster",
                        "{headGroupSpec: {template: POD}, workerGroupSpecs: [{groupName: w, replicas: 1, template: POD}]}"),
                STARTED);
        JobKind kind = kindOf(written);
        var flavor = new PodSetInfo(Map.of(), Map.of(), Map.of("pool", "gpu"), List.of());
        var stored = PodSetInjection.apply(
                kind, written, kind.templates(written, ReferencedObjects.NONE), Map.of("head", flavor, "w", flavor));
        var sent = stored.deepCopy();
        sent.withObject("/spec")
                .set("workerGroupSpecs", written.at("/spec/workerGroupSpecs").deepCopy());

        assertThat(update(stored, sent, "flux")).isEqualTo(stored);
        sent.withObject("/spec/workerGroupSpecs/0").put("replicas", 2);
        assertThat(ApplyRules.onUpdate(kind, stored, sent, "flux", JobContext.PLAIN))
                .isInstanceOf(Verdict.Deny.class);
    }

    @Test
    void aJobThatIsHeldOnTheHubStopsOnlyForAManifestThatChangesToSuspend() {
        var jax = job("kubeflow.org/jaxjob", "jaxReplicaSpecs: {Worker: {template: POD}}");
        var suspending = patched(jax, "spec: {runPolicy: {suspend: true}}");
        var held = patched(patched(suspending, STARTED), "metadata: {annotations: {fairlead.dev/held: 'true'}}");
        var sent = lastApplied(held, suspending);

        assertThat(Meta.of(update(sent, sent, KUBECTL)).annotations()).containsKey(Names.HELD_ANNOTATION);
        assertThat(Meta.of(update(held, lastApplied(held, held), KUBECTL)).annotations())
                .as("after its exported YAML is applied")
                .containsKey(Names.HELD_ANNOTATION);
        assertThat(Meta.of(update(lastApplied(held, jax), sent, KUBECTL)).annotations())
                .containsKey(Names.STARTED_ANNOTATION)
                .doesNotContainKey(Names.HELD_ANNOTATION);
    }

    @Test
    void theManagersWriteTakesNoFieldButItStaysKnownAsTheWriterOfTheStatus() {
        var status = "{manager: fairlead, operation: Update, subresource: status}";
        var before = owned(manifest, FLUX_WITH_SUSPEND, status);
        var sent = owned(running, FLUX_WITHOUT, owner("fairlead", "Update", "'f:suspend': {}"), status);

        assertThat(ManagedFields.afterManagersWrite(before, sent)).isEqualTo(owned(running, FLUX_WITH_SUSPEND, status));
    }

    @Test
    void aJobThatHelmCreatesUnsuspendedRecordsThatToo() {
        var plain = job("train");
        var created = (Verdict.Allow)
                ApplyRules.onCreate(JOB, plain, "helm", JobRules.onCreate(JOB, plain, JobContext.PLAIN));

        assertThat(manifestSuspendOf(created.object())).isEqualTo("false");
    }

    @ParameterizedTest
    @CsvSource({"flux, true", "kubectl-replace, true", "kubectl-annotate, false"})
    void onlyAPatchRemovesTheLastAttemptAnnotationOfARestoredJob(String writer, boolean stays) {
        var sent = owned(patched(manifest, "spec: {managedBy: kueue.x-k8s.io/multikueue}"), FLUX_WITH_SUSPEND);
        var stored = patched(sent, "metadata: {annotations: {fairlead.dev/last-attempt: noted}}");

        assertThat(Meta.of(update(stored, sent, writer)).annotations().containsKey(Names.LAST_ATTEMPT_ANNOTATION))
                .isEqualTo(stays);
    }

    @Test
    void aManifestDoesNotBringALiftedGateBackAndCannotAddAnother() {
        var gate = "metadata: {annotations: {kueue.x-k8s.io/admission-gated-by: example.com/budget}}";
        var gated = patched(patched(manifest, gate), "spec: {template: {%s}}".formatted(gate));
        var created = ((Verdict.Allow)
                        ApplyRules.onCreate(JOB, gated, "helm", JobRules.onCreate(JOB, gated, JobContext.PLAIN)))
                .object();
        var lifted = update(created, patched(created, gate.replace("example.com/budget", "null")), "budget-controller");

        assertThat(update(lifted, created, "helm")).isEqualTo(lifted);
        assertThat(ApplyRules.onUpdate(
                        JOB, lifted, patched(lifted, gate.replace("budget", "data")), "helm", JobContext.PLAIN))
                .isInstanceOf(Verdict.Deny.class);
    }

    @Test
    void aManifestThatComesToSaySuspendWhileItsJobWaitsDrawsAWarning() {
        var stored = lastApplied(manifest, job("train"));

        var allowed = (Verdict.Allow)
                ApplyRules.onUpdate(JOB, stored, lastApplied(manifest, manifest), KUBECTL, JobContext.PLAIN);

        assertThat(allowed.warnings()).singleElement().asString().contains("spec.active");
    }

    @ParameterizedTest
    @ValueSource(strings = {KUBECTL, "kubectl-patch", "flux"})
    void aRunningRayServiceTakesANewServeConfigButNoOtherEdit(String writer) {
        var service = job(
                "ray.io/rayservice",
                "{managedBy: kueue.x-k8s.io/multikueue, serveConfigV2: first,"
                        + " rayClusterConfig: {suspend: false, headGroupSpec: {template: POD}}}");
        var stored =
                owned(lastApplied(patched(service, STARTED), service), owner("flux", "Apply", "'f:serveConfigV2': {}"));
        var upgraded = patched(stored, "spec: {rayClusterConfig: {rayVersion: next}}");

        assertThat(update(stored, patched(stored, "spec: {serveConfigV2: second}"), writer)
                        .at("/spec/serveConfigV2")
                        .asString())
                .isEqualTo("second");
        assertThat(JobRules.onUpdate(kindOf(stored), stored, upgraded, JobContext.PLAIN))
                .isInstanceOfSatisfying(
                        Verdict.Deny.class,
                        denial -> assertThat(denial.message()).contains("a change of spec.rayClusterConfig"));
    }

    @ParameterizedTest
    @ValueSource(strings = {KUBECTL, "flux", "kubectl-replace"})
    void aManifestTakesBackNeitherRefundedRetriesNorTheAvoidanceOfANode(String tool) {
        var written = patched(job("train"), "spec: {backoffLimit: 0}");
        var stored = PodSetInjection.apply(
                JOB,
                patched(written, STARTED),
                JOB.templates(written, ReferencedObjects.NONE),
                Map.of("main", new PodSetInfo(Map.of(), Map.of(), Map.of(), List.of())));
        PodSetInjection.avoid(JOB, stored, List.of("n1"));
        stored = owned(
                patched(
                        stored,
                        RefundedRetries.patch(stored, new Attempt("uid", 1), List.of("pod"), 10)
                                .orElseThrow()),
                FLUX_WITHOUT);
        var waiting = patched(stored, "{metadata: {annotations: {fairlead.dev/started: null}}, spec: {suspend: true}}");

        for (ObjectNode before : List.of(stored, waiting)) {
            var after = update(
                    before, patched(before, "spec: {backoffLimit: 0, template: {spec: {affinity: null}}}"), tool);

            assertThat(after.at("/spec/backoffLimit").asInt()).isOne();
            assertThat(after.path("spec").findValuesAsString("operator")).containsExactly("NotIn");
        }
    }

    private static boolean stops(ObjectNode stored, ObjectNode sent, String writer) {
        return JOB.isSuspended(update(stored, sent, writer));
    }

    private static ObjectNode update(ObjectNode stored, ObjectNode sent, String writer) {
        Verdict verdict = ApplyRules.onUpdate(kindOf(stored), stored, sent, writer, JobContext.PLAIN);
        assertThat(verdict).isInstanceOf(Verdict.Allow.class);
        return ((Verdict.Allow) verdict).object();
    }

    private static JobKind kindOf(ObjectNode job) {
        return JobKinds.BUILT_IN.ofObject(job).orElseThrow();
    }

    private static ObjectNode lastApplied(ObjectNode job, ObjectNode manifest) {
        ObjectNode result = job.deepCopy();
        result.withObject("/metadata/annotations").put(AppliedManifest.LAST_APPLIED, manifest.toString());
        return result;
    }

    private static ObjectNode withManifestSuspend(ObjectNode job, boolean suspend) {
        return patched(job, "metadata: {annotations: {fairlead.dev/manifest-suspend: '%s'}}".formatted(suspend));
    }

    private static String manifestSuspendOf(ObjectNode job) {
        return Meta.of(job).annotations().get(Names.MANIFEST_SUSPEND_ANNOTATION);
    }

    private static ObjectNode owned(ObjectNode job, String... owners) {
        return patched(job, yaml("metadata: {managedFields: [%s]}".formatted(String.join(", ", owners))));
    }

    private static String owner(String manager, String operation, String spec) {
        return "{manager: %s, operation: %s, fieldsV1: {'f:spec': {%s}}}".formatted(manager, operation, spec);
    }
}
