package fairlead.agent.core;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.elastic.SizeOrder;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request.Verb;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** An attempt that Kueue started, whose pods lack Fairlead's labels. */
class InheritedAttemptTest extends AgentHarness {

    private static final Attempt INHERITED = Attempt.inherited("ml", "job-train-1a2b3");

    @Test
    void kueuesPodsAreNobodysUntilACopyClaimsThem() {
        see(ResourceType.POD, kueuesPod("early", "n1", "job-train-1a2b3"));
        see(ResourceType.POD, kueuesPod("other", "n3", "job-other-99999"));
        assertThat(report()).isNull();

        see(JOB.type(), adoptedCopy());
        see(ResourceType.POD, kueuesPod("late", "n2", "job-train-1a2b3"));

        assertThat(report().attempt()).isEqualTo(INHERITED);
        assertThat(report().bound()).containsOnlyKeys("n1", "n2");
        assertThat(report().unbound()).containsEntry("main", 1);
    }

    @Test
    void aRestartedAgentWaitsForPodsThatOutlastTheCopyAndForNoOthers() {
        ObjectNode last = terminating(kueuesPod("last", "n1", "job-train-1a2b3"));
        ObjectNode other = kueuesPod("other", "n1", "job-other-99999");
        see(ResourceType.POD, last);
        see(ResourceType.POD, other);

        core.obey(new Message.Remove(INHERITED, "ml", true));
        for (List<Call> lists = calls(); !lists.isEmpty(); lists = calls()) {
            answer(lists.get(0), listOf());
        }
        assertThat(report().note()).isEqualTo("pods have not ended: last on node n1");

        seeDeleted(ResourceType.POD, last);
        answer(Verb.LIST, listOf(other, kueuesPod("unwatched", "n1", "job-train-1a2b3")));
        assertThat(phase()).isEqualTo(Phase.INTERRUPTED);

        pass(Duration.ofMinutes(1));
        answer(Verb.LIST, listOf(other));
        assertThat(phase()).isEqualTo(Phase.GONE);
    }

    @Test
    void aPodOfTheWorkersOwnUsersIsNotClaimedEvenUnderTheSameName() {
        ObjectNode local = kueuesPod("local", "n1", "job-train-1a2b3");
        local.withObject("/metadata/labels").remove(Attempt.KUEUE_WORKER_POD_LABEL);
        see(ResourceType.POD, local);
        see(JOB.type(), adoptedCopy());

        assertThat(report().bound()).isEmpty();
    }

    @Test
    void theCopyIsSuspendedSoThatKueueDoesNotResumeIt() {
        see(JOB.type(), adoptedCopy());
        see(ResourceType.POD, kueuesPod("a", "n1", "job-train-1a2b3"));

        core.obey(new Message.Remove(INHERITED, "ml", true, Progress.NONE));

        ObjectNode patch = expect(Verb.PATCH).request().body();
        assertThat(JOB.isSuspended(patch)).isTrue();
        assertThat(Meta.annotation(patch, Names.PREBUILT_WORKLOAD)).isEqualTo("stopped-by-fairlead");
    }

    @Test
    void aStatefulSetsPodsAreToldByTheirGroupAndReportedForTheHubToShow() {
        ReplicatedKind kind = ReplicatedKind.STATEFUL_SET;
        ObjectNode set =
                Copies.withAttemptLabels(kind, kind.type().newObject(new ObjectKey("ml", "db")), "hub-1", INHERITED);
        ObjectNode early = replica("db-0", "job-train-1a2b3");
        see(ResourceType.POD, early);
        see(kind.type(), changed(set, "metadata: {uid: copy-uid}"));
        see(ResourceType.POD, replica("db-1", "job-train-1a2b3"));
        see(ResourceType.POD, replica("other-0", "statefulset-other-99999"));
        assertThat(ReportedPod.in(report().status())).map(ReportedPod::name).containsExactlyInAnyOrder("db-0", "db-1");

        see(ResourceType.POD, terminating(early));
        assertThat(ReportedPod.in(report().status())).map(ReportedPod::name).containsExactly("db-1");
    }

    @Test
    void thePodsOfOtherAdoptedJobsDoNotKeepAnElasticJobsPodsFromBeingCounted() {
        ObjectNode copy = adoptedCopy();
        copy.withObject("/metadata/annotations").put(SizeOrder.REVISION_ANNOTATION, "workload/1");
        ObjectNode own = kueuesPod("a", "n1", "job-train-1a2b3");
        see(JOB.type(), copy);
        see(ResourceType.POD, own);

        answer(Verb.LIST, listOf(own, kueuesPod("other", "n1", "job-other-99999")));

        assertThat(report().size().revision()).isEqualTo("workload/1");
    }

    private ObjectNode replica(String name, String workload) {
        ObjectNode pod = pod(name, "n1");
        pod.withObject("/metadata/annotations")
                .put(PodNames.PARENT_ANNOTATION, "statefulset")
                .put(Names.GROUP_NAME, workload);
        return pod;
    }

    private ObjectNode adoptedCopy() {
        ObjectNode copy = Copies.withAttemptLabels(JOB, prepared(), "hub-1", INHERITED);
        copy.withObject("/metadata/annotations").put(Names.PREBUILT_WORKLOAD, "job-train-1a2b3");
        copy.withObject("/spec/template")
                .set("metadata", kueuesPod("a", "", "job-train-1a2b3").path("metadata"));
        return changed(copy, "metadata: {uid: copy-uid}");
    }

    private ObjectNode kueuesPod(String name, String node, String workload) {
        ObjectNode pod = pod(name, node);
        pod.withObject("/metadata/labels")
                .put(Attempt.KUEUE_WORKER_POD_LABEL, "true")
                .put(Names.KUEUE_POD_SET_LABEL, "main");
        pod.withObject("/metadata/annotations").put(Attempt.KUEUE_WORKLOAD_ANNOTATION, workload);
        return pod;
    }
}
