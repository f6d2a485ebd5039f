package fairlead.manager.core.ledger;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import fairlead.api.Attempt;
import fairlead.api.Names;
import fairlead.api.history.EndedJob;
import fairlead.api.history.HistoryQuery;
import fairlead.api.history.UsageList;
import fairlead.api.history.UsageQuery;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.scheduler.estimate.StartEstimate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LedgerTest extends CoreFixture {
    private static final ObjectKey TRAIN = new ObjectKey("ml", "train");

    private FakeAgent agent;
    private Attempt attempt;

    @BeforeEach
    void startTwoPodsOfFourGpus() {
        agent = connect("worker1");
        attempt = submit(gang("train", 2, 4, "metadata: {annotations: {fairlead.dev/submitter: ada}}"));
        agent.say(report(attempt, Phase.RUNNING));
    }

    @Test
    void aRunningJobIsChargedUpToNowAndIsNotInTheHistory() {
        runFor(Duration.ofHours(2));

        assertThat(usage("user,namespace,queue,flavor,cluster").items())
                .singleElement()
                .satisfies(usage -> {
                    assertThat(usage.group().values()).containsExactly("ada", "ml", "fleet", "any", "worker1");
                    assertThat(usage.gpuHours()).isEqualTo(16);
                });
        assertThat(history()).isEmpty();
    }

    @Test
    void anEndedJobStaysInTheHistoryWhenItsObjectsHaveGoneAndShowsOnlyInItsNamespace() {
        runFor(Duration.ofHours(2));
        agent.say(report(attempt, Phase.ENDED));
        deleteTheJob();
        restartManagerAfter(Duration.ofDays(1));

        assertThat(history())
                .extracting(
                        EndedJob::name,
                        EndedJob::submitter,
                        EndedJob::cluster,
                        EndedJob::result,
                        EndedJob::gpus,
                        EndedJob::gpuHours,
                        EndedJob::attempts)
                .containsExactly(tuple("train", "ada", "worker1", EndedJob.Result.SUCCEEDED, 8.0, 16.0, 1));
        assertThat(gpuHours()).isEqualTo(16);
        assertThat(ledger().history("other", HistoryQuery.parse(Map.of())).items())
                .isEmpty();
        assertThat(ledger().usage("other", UsageQuery.parse(Map.of())).items()).isEmpty();
    }

    @Test
    void theNextLeaderGuessesStartsFromTheHistoryAndWritesNothingForThat() {
        runFor(Duration.ofHours(2));
        agent.say(report(attempt, Phase.ENDED));
        deleteTheJob();
        restartManager();
        agent = connect("worker1");
        Instant start = now();
        agent.say(report(submit(gang("train2", 2, 4)), Phase.CREATING));
        submit(gang("next", 2, 4));
        int writes = writes().size();

        StartEstimate estimate = inspect().estimates().get().of(ObjectKey.of(workload("next")));

        assertThat(estimate)
                .isEqualTo(new StartEstimate.At(start.plus(Duration.ofHours(2)), StartEstimate.Basis.GUESS));
        assertThat(writes()).hasSize(writes);
    }

    @Test
    void anEvictedAttemptIsLostTimeAndIsStoredBeforeItsWorkloadIsRequeued() {
        runFor(Duration.ofHours(1));
        fail(request -> request.type().equals(ResourceType.CONFIG_MAP), new Reply.Unknown("timed out"));
        editWorkload("spec: {active: false}");
        agent.say(report(attempt, Phase.GONE));
        assertThat(clusterOf("train")).isEqualTo("worker1");

        stopFailing();
        restartManager();
        agent = connect("worker1");
        agent.say(report(attempt, Phase.GONE));
        editWorkload("spec: {active: true}");
        attempt = next(attempt);
        agent.say(report(attempt, Phase.RUNNING));
        runFor(Duration.ofHours(3));
        agent.say(report(attempt, Phase.ENDED));

        assertThat(usage("").items())
                .extracting(UsageList.Usage::gpuHours, UsageList.Usage::lostGpuHours)
                .containsExactly(tuple(32.0, 8.0));
        assertThat(history()).extracting(EndedJob::attempts).containsExactly(2);
    }

    @Test
    void anAppendThatLandedUnansweredDoesNotLetALaterAttemptGoUnrecorded() {
        fail(request -> request.type().equals(ResourceType.CONFIG_MAP), new Reply.Unknown("timed out"));
        editWorkload("spec: {active: false}");
        agent.say(report(attempt, Phase.GONE));
        Request append = writes().stream()
                .filter(write -> write.key().name().startsWith(HistoryPage.PREFIX))
                .findFirst()
                .orElseThrow();
        storeAll(List.of(new Change.Stored(ResourceType.CONFIG_MAP, append.body())));
        editWorkload("spec: {active: true}");
        agent.say(report(next(attempt), Phase.RUNNING));
        pass(Duration.ofMinutes(2));

        editWorkload("spec: {active: false}");
        agent.say(report(next(attempt), Phase.GONE));

        assertThat(clusterOf("train")).isEqualTo("worker1");
    }

    /** A pod group that is created again has the same UID. */
    @Test
    void aDeletedJobStaysSoIfItComesBackBeforeItsWorkloadHasGone() {
        var job = get(Manifests.JOB.type(), TRAIN);
        editWorkload("metadata: {deletionTimestamp: '%s'}".formatted(now()));
        fail(request -> request.type().equals(HubTypes.WORKLOAD), new Reply.Unknown("timed out"));
        delete(Manifests.JOB.type(), TRAIN);
        agent.say(report(attempt, Phase.GONE));
        pass(Duration.ofSeconds(6));

        storeAll(List.of(new Change.Stored(Manifests.JOB.type(), job)));
        pass(Duration.ofSeconds(30));

        assertThat(history()).extracting(EndedJob::result).containsExactly(EndedJob.Result.DELETED);
    }

    @Test
    void aJobThatIsStoppedAtItsTimeLimitHasFailed() {
        deleteTheJob();
        attempt = submit(gang("train", 1, 8, "metadata: {labels: {kueue.x-k8s.io/max-exec-time-seconds: '5'}}"));
        agent.say(report(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(7));

        agent.say(report(attempt, Phase.GONE));

        assertThat(history())
                .extracting(EndedJob::result)
                .containsExactly(EndedJob.Result.FAILED, EndedJob.Result.DELETED);
        assertThat(history().get(0).cause()).isEqualTo(workloadConditions().message("Evicted"));
    }

    @Test
    void anAdoptedCopyIsChargedFromItsFirstAdmission() {
        AttemptReport found = report(attempt, Phase.RUNNING)
                .withProvenance(Meta.annotation(agent.copy(), Names.PROVENANCE_ANNOTATION));
        var backup = backup().stream()
                .filter(stored -> !stored.type().equals(HubTypes.WORKLOAD))
                .toList();
        replaceHub("hub-1", Optional.empty());
        restartManagerAfter(Duration.ofHours(5));

        storeAll(backup);
        connect("worker1", found);
        connect("worker2");

        assertThat(workloadConditions().isTrue("Adopted")).isTrue();
        assertThat(gpuHours()).isEqualTo(40);
    }

    @Test
    void aLedgerThatIsRefusedHoldsNoQuotaAndCatchesUp() {
        runFor(Duration.ofHours(1));
        fail(request -> request.type().equals(ResourceType.CONFIG_MAP), new Reply.Refused(403, "forbidden"));
        editWorkload("spec: {active: false}");
        agent.say(report(attempt, Phase.GONE));
        assertThat(clusterOf("train")).isEmpty();

        stopFailing();
        pass(Duration.ofSeconds(6));
        restartManager();

        assertThat(gpuHours()).isEqualTo(8);
    }

    @Test
    void aJobThatEndedWhileTheManagerWasDownIsChargedUntilItsOwnEnd() {
        Instant end = now().plus(Duration.ofHours(1));
        restartManagerAfter(Duration.ofHours(5));

        connect(
                "worker1",
                new AttemptReport(
                        attempt,
                        TRAIN,
                        Phase.ENDED,
                        Manifests.yaml(
                                "conditions: [{type: Failed, status: 'True', message: too many failures, lastTransitionTime: '%s'}]"
                                        .formatted(end)),
                        Map.of(),
                        Map.of(),
                        false,
                        false,
                        "",
                        null));

        assertThat(gpuHours()).isEqualTo(8);
        assertThat(history())
                .extracting(EndedJob::result, EndedJob::ended, EndedJob::cause)
                .containsExactly(tuple(EndedJob.Result.FAILED, end.toString(), "too many failures"));
    }

    @Test
    void podsThatGiveTheirQuotaBackAreChargedOnlyUntilThen() {
        deleteTheJob();
        attempt = submit(gang("train", 2, 4, "spec: {completions: 2}"));
        runFor(Duration.ofHours(1));
        agent.say(running(attempt, "{succeeded: 1, active: 1}"));
        pass(Duration.ofSeconds(4));

        runFor(Duration.ofHours(9));

        assertThat(gpuHours()).isCloseTo(4 + 40, within(0.02));
    }

    @Test
    void anOldJobLeavesTheHistoryAndCountsOnceOnEachOfItsDaysWhereverTheFoldBreaksOff() {
        editQueue("metadata: {annotations: {fairlead.dev/keep-finished: 9600h}}");
        runFor(Duration.ofHours(24));
        agent.say(report(attempt, Phase.ENDED));
        pass(Duration.ofSeconds(6));

        for (String failing :
                List.of("fairlead-usage-2030-01-01", "fairlead-usage-2030-01-02", "fairlead-history-1", "nothing")) {
            fail(request -> request.key().name().equals(failing), new Reply.Unknown("timed out"));
            restartManagerAfter(Duration.ofDays(91));
            assertThat(usage("day").items())
                    .as(failing)
                    .extracting(usage -> usage.group().get("day"), UsageList.Usage::gpuHours)
                    .containsExactly(tuple("2030-01-01", 96.0), tuple("2030-01-02", 96.0));
        }
        restartManager();

        assertThat(Meta.of(workload()).finalizers()).isNotEmpty();
        assertThat(storedPages()).isEmpty();
        assertThat(gpuHours()).isEqualTo(192);
        assertThat(history()).isEmpty();
        UsageList widened = ledger().usage("", UsageQuery.parse(Map.of("since", "2030-01-02T06:00:00Z")));
        assertThat(widened.since()).isEqualTo("2030-01-02T00:00:00Z");

        restartManagerAfter(Duration.ofDays(40));
        assertThat(backup()).noneMatch(stored -> stored.key().name().startsWith(UsageDay.PREFIX));
    }

    @Test
    void theHistoryKeepsToItsCountAndUsageLosesNothingByThat() {
        deleteTheJob();
        int pages = 400;
        long start = now().minus(Duration.ofHours(2)).getEpochSecond();
        List<Change.Stored> stored = new ArrayList<>();
        for (int page = 2; page <= pages + 1; page++) {
            var record = new AttemptRecord(
                    new Attempt("old-" + page, 1),
                    TRAIN,
                    "old",
                    "batch/job",
                    "ada",
                    "batch",
                    "fleet",
                    "worker1",
                    AttemptRecord.Outcome.SUCCEEDED,
                    "",
                    start,
                    start,
                    start + 3600,
                    start + 3600,
                    List.of(new AttemptRecord.Holding("any", Map.of("nvidia.com/gpu", 1.0), 3600, 0)),
                    0,
                    false);
            stored.add(new Change.Stored(
                    ResourceType.CONFIG_MAP,
                    HistoryPage.empty(page)
                            .append(List.of(record), "fairlead-system")
                            .body()));
        }

        // Each batch is small enough for the fixture to see the core come to rest.
        for (Change.Stored page : stored) {
            storeAll(List.of(page));
            pass(Duration.ofSeconds(1));
        }
        pass(Duration.ofSeconds(31));

        assertThat(storedPages()).hasSize(313);
        assertThat(gpuHours()).isEqualTo(pages);
    }

    private List<Change.Stored> storedPages() {
        return backup().stream()
                .filter(stored -> stored.key().name().startsWith(HistoryPage.PREFIX))
                .toList();
    }

    /** The fixture's clock jumps only over an outage. */
    private void runFor(Duration time) {
        restartManagerAfter(time);
        agent = connect("worker1", report(attempt, Phase.RUNNING));
    }

    private void deleteTheJob() {
        ObjectKey workload = ObjectKey.of(workload());
        delete(Manifests.JOB.type(), TRAIN);
        agent.say(report(attempt, Phase.GONE));
        if (exists(HubTypes.WORKLOAD, workload)) {
            delete(HubTypes.WORKLOAD, workload);
        }
        pass(Duration.ofSeconds(6));
    }

    private List<EndedJob> history() {
        return ledger().history("ml", HistoryQuery.parse(Map.of())).items();
    }

    private UsageList usage(String by) {
        return ledger().usage("", UsageQuery.parse(Map.of("by", by)));
    }

    private double gpuHours() {
        return usage("").items().get(0).gpuHours();
    }
}
