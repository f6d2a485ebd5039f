package fairlead.manager.lifecycle;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.lifecycle.ReconcileInput.EarlierRuns;
import fairlead.manager.lifecycle.elastic.GrowthAnswers;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubRoom;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.Observations;
import fairlead.manager.lifecycle.model.SchedulerAnswer;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.snapshot.ReviewBook;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A core produces the stored objects, and each test classifies them with one part of the input changed. */
class WorkloadPhaseTest extends CoreFixture {
    private final QueueCatalog catalog = new QueueCatalog(new ObjectCache(), QueueingPolicy.DEFAULT);

    private CopyState copy = new CopyState.Absent();
    private Instant preemptionPausedUntil = Instant.MIN;

    @Test
    void onlyAJobThatIsKnownToBeDeletedHasItsCopyRemoved() {
        connect("worker1");
        submit();

        assertThat(lifecycle(liveJob()).phase()).isInstanceOf(RunningOnWorker.class);
        assertThat(lifecycle(missingJob("batch/job")).phase()).isInstanceOf(WorkloadPhase.StoppingOnWorker.class);
        assertThat(lifecycle(missingJob()).phase()).isInstanceOf(WorkloadPhase.Unwatched.class);
        assertThat(lifecycle(missingJob()).next()).isNotInstanceOf(Step.Order.class);
    }

    @Test
    void aResultWinsOverAStopThatIsUnderWay() {
        connect("worker1");
        var attempt = submit();
        editWorkload("spec: {active: false}");
        assertThat(lifecycle(liveJob()).phase()).isInstanceOf(WorkloadPhase.StoppingOnWorker.class);

        copy = new CopyState.Reported(report(attempt, Phase.ENDED), now());

        assertThat(lifecycle(liveJob()).phase()).isInstanceOf(WorkloadPhase.EndedOnWorker.class);
    }

    @Test
    void theOnlyRecordOfAResultStaysWhileItsJobCannotBeWatched() {
        connect("worker1");
        copy = new CopyState.Reported(report(submit(), Phase.ENDED), now());
        restartManager();
        editWorkload("status: {conditions: [{type: Finished, status: 'True'}, {type: ResultPending, status: 'True'}]}");

        assertThat(lifecycle(missingJob()).next()).isEqualTo(Step.none());
        assertThat(lifecycle(missingJob("batch/job")).next()).isInstanceOf(Step.Order.class);
    }

    @Test
    void aJobUnderPreemptionBackoffIsWokenOnlyAtItsEnd() {
        submit(gang("train", 1, 8));
        assertThat(lifecycle(liveJob()).alarms()).isEmpty();

        preemptionPausedUntil = now().plus(Duration.ofHours(1));

        assertThat(lifecycle(liveJob()).alarms()).containsExactly(preemptionPausedUntil);
    }

    private WorkloadSource liveJob() {
        var kind = JobKinds.BUILT_IN.ofObject(job()).orElseThrow();
        return new WorkloadSource.LiveJob(HubJob.parse(kind, job(), ReferencedObjects.NONE));
    }

    private WorkloadSource missingJob(String... watchedKinds) {
        return WorkloadSource.of(
                HubWorkload.parse(workload()), JobKinds.BUILT_IN, Set.of(watchedKinds), Stream.empty());
    }

    private Lifecycle lifecycle(WorkloadSource source) {
        return Lifecycle.of(new ReconcileInput(
                ObjectKey.of(workload()),
                source,
                HubWorkload.parse(workload()),
                SchedulerAnswer.NONE,
                GrowthAnswers.NONE,
                ExpectedNodes.NONE,
                ReviewBook.EMPTY,
                null,
                copy,
                new EarlierRuns("hub-1", List.of(), Set.of(), cluster -> true),
                List.of(),
                List.of(),
                Set.of(),
                HubRoom.NONE,
                Observations.NONE,
                Map.of(),
                new ReconcileInput.WriteTrouble(null, false, Instant.MIN, preemptionPausedUntil),
                0,
                catalog,
                now()));
    }
}
