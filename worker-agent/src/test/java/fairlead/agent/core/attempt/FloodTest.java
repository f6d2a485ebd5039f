package fairlead.agent.core.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentHarness;
import fairlead.agent.core.Call;
import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.api.Attempt;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request.Verb;
import fairlead.api.protocol.Message;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class FloodTest extends AgentHarness {
    private static final String CONTAINER = "/spec/template/spec/containers/0";

    @Test
    void anotherNamespacesJobIsCreatedWhileAFloodAwaitsItsReplies() {
        IntStream.range(0, 100).forEach(i -> assign("flood", i, prepared()));
        assertThat(calls()).hasSize(16);

        assign();

        assertThat(expect(Verb.CREATE).attempt()).isEqualTo(ATTEMPT);
    }

    @Test
    void fewLargeJobsAreCreatedAtOnce() {
        IntStream.range(0, 10).forEach(i -> assign("flood", i, large(prepared(), CONTAINER)));
        List<Call> creates = calls();
        assertThat(creates).hasSize(2);

        answer(creates.get(0), NO_ANSWER);

        assertThat(expect(Verb.CREATE).request().key().name()).isEqualTo("job-2");
    }

    @Test
    void aCreateGoesBeforeTheDeletionOfAFinishedCopy() {
        see(JOB.type(), completed(running()));
        remove(false);
        assign("ml", 0, prepared());

        assertThat(calls()).extracting(call -> call.request().verb()).containsExactly(Verb.CREATE, Verb.DELETE);
    }

    @Test
    void theBulkOfARunningJobIsNotKept() {
        assertThat(Bulk.sizeOf(kept(JOB, large(copy(), CONTAINER)))).isLessThan(1000);
    }

    @Test
    void aPodKeepsItsBulkSinceAnEditWritesItsContainersBack() {
        ObjectNode pod = large(pod("train", "n1"), "/spec/containers/0");

        ObjectNode kept = kept(PodKind.POD, pod);

        assertThat(Bulk.isPacked(kept.at("/spec/containers/0/args"))).isTrue();
        assertThat(kept.equals(pod)).isTrue();
    }

    private static ObjectNode kept(JobKind kind, ObjectNode object) {
        CopyTracker tracker = new CopyTracker(ATTEMPT, "hub-1", "ml", seen -> {});
        tracker.watched(new Copy(kind, Meta.of(object), object));
        return tracker.latest().orElseThrow().object();
    }

    private void assign(String namespace, int number, ObjectNode job) {
        job.withObject("/metadata").put("namespace", namespace).put("name", "job-" + number);
        core.obey(new Message.Assign(new Attempt(namespace + "-" + number, 1), job, Progress.NONE));
    }

    private static ObjectNode large(ObjectNode job, String container) {
        job.withArray(container + "/args").add("x".repeat(750 << 10));
        return job;
    }
}
