package fairlead.cli.command.migrate.jobs;

import static fairlead.cli.command.migrate.jobs.HandOverTest.merge;
import static fairlead.cli.command.migrate.jobs.HandOverTest.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.elastic.Resizer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Elastic jobs and their slices as Kueue stores them. */
class ElasticPairingTest extends PairingFixture {
    private static final String FINISHED = "status: {conditions: [{type: Finished, status: 'True'}]}";

    @Test
    void anElasticJobIsAdoptedUnderItsAdmittedSliceAndNamedAfterItsFirst() {
        elasticJob("second");

        applyAll(HAND_OVER::writes);

        assertThat(fates()).containsExactly(new Fate.Over(), new Fate.Adopted("east", false));
        assertThat(east.get(0).toString()).contains(works().get(0).attempt().workloadUid());
        assertThat(east.get(1).toString()).contains("workload-slice-replacement-for");
    }

    @ParameterizedTest
    @CsvSource({
        "RayCluster, false, east, true",
        "RayCluster, false, '', true",
        "RayCluster, true, '', true",
        "RayService, false, east, true",
        "RayService, true, east, false",
        "RayService, false, '', false",
        "RayService, true, '', true",
        "RayJob, false, east, true",
        "RayJob, true, east, false",
        "RayJob, false, '', false",
        "RayJob, true, '', false"
    })
    void anElasticRayJobIsAdoptedWhereFairleadCanHoldItToItsQuota(
            String kind, boolean autoscales, String cluster, boolean isAdopted) {
        // Kueue's webhook gates the templates of a RayJob's cluster, and not those of the RayJob.
        String template = """
                {metadata: {annotations: {kueue.x-k8s.io/workload: first},
                  labels: {kueue.x-k8s.io/podset: %%s, kueue.x-k8s.io/multikueue-worker-workload-pod: 'true'}},
                  spec: {schedulingGates: [%s], containers: [{name: main}]}}
                """.formatted(kind.equals("RayJob") ? "" : "{name: kueue.x-k8s.io/elastic-job}")
                .replace('\n', ' ');
        String spec =
                "{enableInTreeAutoscaling: %s, headGroupSpec: {template: %s}, workerGroupSpecs: [{groupName: main, replicas: 2, template: %s}]}"
                        .formatted(autoscales, template.formatted("head"), template.formatted("main"));
        Map<String, String> specs = Map.of(
                "RayCluster", "%s",
                "RayService", "{rayClusterConfig: %s}",
                "RayJob", "{submissionMode: HTTPMode, shutdownAfterJobFinishes: true, rayClusterSpec: %s}");
        ObjectNode job = add(
                hub,
                "{apiVersion: ray.io/v1, kind: %s, metadata: {name: ray}, spec: %s}"
                        .formatted(kind, specs.get(kind).formatted(spec)));
        job.withObject("/metadata/annotations").put(Resizer.ANNOTATION, "true");
        workload("first", "{uid: ray, controller: true}", cluster.isEmpty() ? ON_HUB : ON_EAST)
                .withArray("/spec/podSets")
                .insertObject(0)
                .put("name", "head");
        if (!cluster.isEmpty()) {
            add(east, job.toString()).withObject("/metadata/labels").put(Names.PREBUILT_WORKLOAD, "first");
        }

        if (isAdopted) {
            applyAll(HAND_OVER::writes);
            assertThat(fates()).containsExactly(new Fate.Adopted(cluster, false));
        } else {
            assertThat(fates())
                    .singleElement()
                    .isInstanceOf(Fate.Blocked.class)
                    .asString()
                    .contains("autoscales");
        }
    }

    @Test
    void aCopyThatStillNamesAFinishedSliceIsNotDeleted() {
        elasticJob("first");

        assertThat(fates().get(1)).isInstanceOf(Fate.Blocked.class);
        assertThat(HAND_OVER.writes(works().get(0))).isEmpty();
    }

    /** It has grown once, and a third slice waits. */
    private void elasticJob(String namedByCopy) {
        ObjectNode job = add(hub, """
                apiVersion: batch/v1
                kind: Job
                metadata: {name: train, annotations: {kueue.x-k8s.io/elastic-job: 'true'}}
                spec: {parallelism: 3, template: {spec: {containers: [{name: main}]}}}
                """);
        Map.of("first", FINISHED, "second", ON_EAST, "third", "{}")
                .forEach((name, status) -> workload(
                                name, "{apiVersion: batch/v1, kind: Job, uid: train, controller: true}", status)
                        .withObject("/metadata/annotations")
                        .put("kueue.x-k8s.io/workload-slice-name", "first"));
        merge(add(east, job.toString()), yaml("""
                metadata: {labels: {kueue.x-k8s.io/prebuilt-workload-name: %s}}
                spec:
                  template:
                    metadata:
                      labels: {kueue.x-k8s.io/podset: main, kueue.x-k8s.io/multikueue-worker-workload-pod: 'true'}
                      annotations: {kueue.x-k8s.io/workload: first}
                """.formatted(namedByCopy)));
        add(east, "{kind: Workload, metadata: {name: second}}");
    }
}
