package fairlead.manager.webhook.rules;

import static fairlead.manager.Manifests.JOB;
import static fairlead.manager.Manifests.job;
import static fairlead.manager.Manifests.patched;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Reply;
import fairlead.manager.webhook.server.Webhooks;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

class DefaultQueueTest {
    private final ObjectNode unlabelled = patched(job("train"), "metadata: {labels: null}");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                                                         | true
            ownerReferences: [{apiVersion: batch/v1, kind: CronJob, controller: true}]                 | true
            ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet}]                    | true
            ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, controller: true}]  | false
            labels: {kueue.x-k8s.io/multikueue-origin: hub}                                            | false
            labels: {kueue.x-k8s.io/queue-name: batch}                                                 | false
            """)
    void itTakesUnlabelledJobsButNeitherCopiesNorPartsOfAnotherJob(String metadata, boolean taken) {
        assertThat(DefaultQueue.takes(JobKinds.BUILT_IN, patched(unlabelled, "metadata:\n  " + metadata)))
                .isEqualTo(taken);
    }

    @Test
    void aJobThatItTakesIsQueuedLikeAnyOther() {
        assertThat(DefaultQueue.onCreate(JOB, unlabelled, JobContext.PLAIN))
                .isEqualTo(new Verdict.Allow(patched(unlabelled, """
                metadata: {labels: {kueue.x-k8s.io/queue-name: default}}
                spec: {suspend: true, managedBy: kueue.x-k8s.io/multikueue}
                """), List.of()));
    }

    @Test
    void aRefusalSaysWhyTheJobIsQueued() {
        assertThat(DefaultQueue.onCreate(
                        JOB, patched(unlabelled, "spec: {managedBy: example.com/other}"), JobContext.PLAIN))
                .isInstanceOfSatisfying(
                        Verdict.Deny.class,
                        deny -> assertThat(deny.message())
                                .contains("is managed by example.com/other", "has a LocalQueue named default"));
    }

    @Test
    void onceTheQueueIsGoneAJobIsLeftAlone() {
        assertThat(Webhooks.admit(MissingNode.getInstance(), unlabelled)).isEqualTo(new Reply.Ok(unlabelled));
    }
}
