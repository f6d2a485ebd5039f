package fairlead.manager.webhook.rules;

import static fairlead.manager.Manifests.patched;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.manager.Manifests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class KindRulesTest {
    private static final JobContext HUB_LOCAL = new JobContext(true, false, Optional.empty(), false);
    private static final String NO_QUEUE = "metadata: {labels: {kueue.x-k8s.io/queue-name: null}}";

    private final ObjectNode job = Manifests.job("train");
    private final ObjectNode jax = Manifests.job("kubeflow.org/jaxjob", "jaxReplicaSpecs: {Worker: {template: POD}}");
    private final ObjectNode volcano = Manifests.job("batch.volcano.sh/job", "tasks: [{replicas: 1, template: POD}]");
    private final ObjectNode held = patched(jax, """
            metadata: {annotations: {fairlead.dev/started: uid/1, fairlead.dev/held: "true"}}
            spec: {runPolicy: {suspend: true}}
            """);

    @Test
    void aKindGetsSuspendAndManagedByOnlyIfItHasThem() {
        assertThat(create(jax, JobContext.PLAIN)).isEqualTo(allow(patched(jax, "spec: {runPolicy: {suspend: true}}")));
        assertThat(create(volcano, JobContext.PLAIN)).isEqualTo(allow(volcano));
    }

    @Test
    void theOperatorsOwnManagedByIsReplaced() {
        var mpi = Manifests.job(
                "kubeflow.org/mpijob",
                "{runPolicy: {managedBy: kubeflow.org/mpi-operator}, mpiReplicaSpecs: {Launcher: {template: POD}}}");

        assertThat(create(mpi, JobContext.PLAIN))
                .isEqualTo(allow(
                        patched(mpi, "spec: {runPolicy: {suspend: true, managedBy: kueue.x-k8s.io/multikueue}}")));
    }

    @Test
    void aHeldJobCannotBeResumedEditedOrUnqueued() {
        assertThat(update(held, "spec: {runPolicy: {suspend: false}}"))
                .isEqualTo(allow(
                        held, "The job runs on a worker. It stays suspended here, or it would run on the hub too."));
        assertDenied(update(held, "spec: {jaxReplicaSpecs: {Worker: {replicas: 2}}}"), "Deactivate its Workload");
        assertDenied(update(held, NO_QUEUE), "cannot leave its queue: it has been admitted");
        assertThat(update(held, "metadata: {annotations: null}")).isEqualTo(allow(held));
    }

    @Test
    void aFieldThatTheKindKeepsImmutableIsChangedByCreatingTheJobAgain() {
        var runningVolcano =
                patched(volcano, "metadata: {annotations: {fairlead.dev/started: uid/1, fairlead.dev/held: 'true'}}");

        assertDenied(
                update(held, "spec: {runPolicy: {schedulingPolicy: {queue: other}}}"),
                "change of spec.runPolicy. Delete it");
        assertDenied(update(held, "spec: {runPolicy: {backoffLimit: 9}}"), "Deactivate its Workload");
        assertDenied(update(runningVolcano, "spec: {maxRetry: 9}"), "change of spec.maxRetry. Delete it");
        assertDenied(update(runningVolcano, "spec: {minAvailable: 1}"), "Deactivate its Workload");
    }

    @Test
    void anOperatorsRespellingOfARunningJobIsNoEdit() {
        var respelt =
                "spec: {jaxReplicaSpecs: {Worker: {restartPolicy: '', template: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: '4'}}}]}}}}}";

        assertThat(update(held, respelt)).isEqualTo(allow(patched(held, respelt)));
        assertDenied(update(held, respelt.replace("'4'", "'5'")), "is running");
    }

    @Test
    void inAHubLocalQueueAJobStaysWithTheHubsController() {
        var queued = allow(patched(job, "spec: {suspend: true}"));

        assertThat(create(job, HUB_LOCAL)).isEqualTo(queued);
        assertThat(JobRules.onUpdate(Manifests.JOB, patched(job, NO_QUEUE), job, HUB_LOCAL))
                .isEqualTo(queued);
    }

    @Test
    void aHubLocalQueueRefusesAKindThatCannotWait() {
        assertDenied(create(volcano, HUB_LOCAL), "cannot be suspended, so it cannot wait in batch");
    }

    @Test
    void aCloneOfAJobThatRanOnTheHubLosesThatRunsFlavor() {
        var flavor = Map.of("main", new PodSetInfo(Map.of(), Map.of(), Map.of("pool", "gpu"), List.of()));
        var ran =
                PodSetInjection.apply(Manifests.JOB, job, Manifests.JOB.templates(job, ReferencedObjects.NONE), flavor);

        assertThat(Json.canonical(((Verdict.Allow) create(ran, HUB_LOCAL)).object()))
                .isEqualTo(Json.canonical(patched(job, "spec: {suspend: true}")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "{\"main\": 7}", "{\"main\": {\"labels\": {\"a\": null}}}"})
    void aGarbledInjectedAnnotationIsRefusedByName(String note) {
        job.withObject("/metadata/annotations").put(Names.INJECTED_ANNOTATION, note);

        assertDenied(create(job, HUB_LOCAL), "fairlead.dev/injected");
    }

    @Test
    void aChildLosesTheQueueLabelAndIsNeitherHeldNorTaken() {
        assertThat(create(job, new JobContext(false, true, Optional.empty(), false)))
                .isEqualTo(allow(patched(job, NO_QUEUE)));
    }

    @Test
    void aComponentThatTheAuthorMayNotCreateIsRefused() {
        var wrapper = Manifests.job(
                "workload.codeflare.dev/appwrapper",
                "components: [{template: {apiVersion: apps/v1, kind: Deployment, spec: {template: POD}}}]");
        var forbidden = kindOf(wrapper).components(wrapper).stream().findFirst();

        assertThat(create(wrapper, JobContext.PLAIN)).isInstanceOf(Verdict.Allow.class);
        assertDenied(
                create(wrapper, new JobContext(false, false, forbidden, false)),
                "has a Deployment in spec.components[0], which you may not create");
    }

    private static Verdict create(ObjectNode object, JobContext context) {
        return JobRules.onCreate(kindOf(object), object, context);
    }

    private static Verdict update(ObjectNode stored, String edit) {
        return JobRules.onUpdate(kindOf(stored), stored, patched(stored, edit), JobContext.PLAIN);
    }

    private static JobKind kindOf(ObjectNode object) {
        return JobKinds.BUILT_IN.ofObject(object).orElseThrow();
    }

    private static Verdict allow(ObjectNode object, String... warnings) {
        return new Verdict.Allow(object, List.of(warnings));
    }

    private static void assertDenied(Verdict verdict, String message) {
        assertThat(verdict)
                .isInstanceOfSatisfying(
                        Verdict.Deny.class, deny -> assertThat(deny.message()).contains(message));
    }
}
