package fairlead.e2e.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.e2e.chaos.Judge.Violation;
import fairlead.sandbox.cluster.AuditLog.Write;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Each test introduces one violation into a correct run, in which the job was stopped on worker a and then succeeded on
 * b.
 */
@Tag("harness")
class JudgeTest {
    private static final String TWO_PODS = "admission: {podSetAssignments: [{count: 2}]}";

    private final List<Write> onA = new ArrayList<>(
            List.of(pod("first", 1, "Pending"), pod("first", 2, "Running"), pod("first", 10, "Failed")));
    private final List<Write> onB =
            new ArrayList<>(List.of(pod("second", 11, "Pending"), pod("second", 20, "Succeeded")));
    private final List<Write> onHub = new ArrayList<>(List.of(
            write("old", 0, "leases"),
            write("old", 1, "workloads"),
            write("new", 16, "leases"),
            write("new", 17, "workloads")));
    private int cpuQuota = 2;
    private final Set<String> complete = new HashSet<>(Set.of("train"));
    private final Set<String> steady = new HashSet<>();
    private final List<String> leftovers = new ArrayList<>();
    private final Map<String, String> quota = new HashMap<>(Map.of("cpu", "0"));
    private final List<String> log = new ArrayList<>(List.of(
            "ERROR Another manager has taken over. Stopping.",
            "ERROR Unhandled exception\n\tat io.vertx.core.Promise"));

    @Test
    void aSoundRunBringsNoCharge() {
        assertThat(verdict()).isEmpty();
    }

    @Test
    void aJobThatTheHubDoesNotShowAsCompleteIsLost() {
        complete.clear();
        assertThat(verdict()).isEqualTo(Map.of(Violation.LOST, List.of("train")));
    }

    @Test
    void aJobThatSucceededOnNoWorkerIsLostWhateverTheHubShows() {
        onB.clear();
        assertThat(verdict()).containsOnlyKeys(Violation.LOST);
    }

    @Test
    void twoCopiesThatSucceedAreOneTooMany() {
        onA.set(2, pod("first", 10, "Succeeded"));
        assertThat(verdict()).containsOnlyKeys(Violation.COMPLETED_TWICE);
    }

    @Test
    void aCopyThatStartsBeforeTheLastHasEndedOverlapsIt() {
        onB.add(0, pod("second", 9, "Pending"));
        assertThat(verdict()).containsOnlyKeys(Violation.OVERLAP);
    }

    @Test
    void copiesCanOverlapOnOneWorkerToo() {
        onA.addAll(List.of(pod("third", 3, "Running"), pod("third", 4, "Failed")));
        assertThat(verdict()).containsOnlyKeys(Violation.OVERLAP);
    }

    @Test
    void aDeletedPodLivesUntilItsNodeHasEndedItUnlessItHasNone() {
        Write deletion = pod("first", 10, "Pending");
        ((ObjectNode) deletion.pod()).withObject("/metadata").put("deletionTimestamp", "now");
        onA.set(2, deletion);
        assertThat(verdict()).isEmpty();

        ((ObjectNode) deletion.pod()).withObject("/spec").put("nodeName", "node-1");
        assertThat(verdict()).containsOnlyKeys(Violation.OVERLAP);
    }

    @Test
    void anIndexedJobMaySpreadItsIndexesOverCopies() {
        makeItIndexed(1);
        onHub.add(status("jobs", "train", 21, "{status: {completedIndexes: 0-1}}"));
        assertThat(verdict()).isEmpty();
    }

    @Test
    void anIndexThatACopyHasCompletedGetsNoOtherPod() {
        makeItIndexed(0);
        assertThat(verdict()).isEqualTo(Map.of(Violation.INDEX_REDONE, List.of("train/0")));
    }

    @Test
    void theHubMayNotShowAnIndexBeforeItHasSucceeded() {
        makeItIndexed(1);
        onHub.add(status("jobs", "train", 19, "{status: {completedIndexes: '0-1,5'}}"));
        assertThat(verdict()).isEqualTo(Map.of(Violation.FALSE_PROGRESS, List.of("train/1", "train/5")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "conditions: []",
                TWO_PODS + ", conditions: [{type: Finished, status: 'True'}]",
                TWO_PODS + ", reclaimablePods: [{count: 2}]"
            })
    void quotaMayGoToTheNextWorkloadOnlyOnceItIsBack(String released) {
        onHub.addAll(List.of(workload("one", 1, TWO_PODS), workload("two", 3, TWO_PODS), workload("one", 2, released)));
        assertThat(verdict()).isEmpty();

        onHub.set(onHub.size() - 1, workload("one", 4, released));
        assertThat(verdict()).containsOnlyKeys(Violation.OVER_ADMITTED);
    }

    @Test
    void podsCountAgainstTheQuotaOverAllWorkersWhateverTheHubShows() {
        Stream.of(pod("other", 5, "Running"), pod("other", 6, "Succeeded"))
                .forEach(write -> onB.add(label(write, "batch.kubernetes.io/job-name", "other")));
        assertThat(verdict()).isEmpty();

        cpuQuota = 1;
        assertThat(verdict()).containsOnlyKeys(Violation.OVER_RUN);
    }

    @Test
    void whatStaysOnAWorkerIsAnOrphan() {
        leftovers.add("a: pods/train-x");
        assertThat(verdict()).containsOnlyKeys(Violation.ORPHAN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"500m", ""})
    void quotaMustBeShownToBeZero(String figure) {
        quota.put("cpu", figure);
        assertThat(verdict()).containsOnlyKeys(Violation.QUOTA);
    }

    @Test
    void aJobThatNobodyDisturbedHasOneCopy() {
        steady.add("train");
        assertThat(verdict()).containsOnlyKeys(Violation.RESTARTED);
    }

    @Test
    void aManagerMayNotWriteOnceAnotherHasTheLease() {
        onHub.add(write("old", 18, "workloads"));
        assertThat(verdict()).containsOnlyKeys(Violation.SECOND_WRITER);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ERROR Cannot go on",
                "ERROR Unhandled exception\nBug\n\tat java.util.List\n\tat fairlead.agent.AgentMain"
            })
    void aCrashCountsEvenIfARestartMadeUpForIt(String entry) {
        log.add(entry);
        assertThat(verdict()).containsOnlyKeys(Violation.CRASH);
    }

    private Map<Violation, List<String>> verdict() {
        List<PodLifetime> pods = Stream.concat(PodLifetime.in("a", onA).stream(), PodLifetime.in("b", onB).stream())
                .toList();
        return Judge.verdict(new Evidence(
                List.of("train"),
                steady,
                complete,
                pods,
                ProgressWrite.in(onA),
                leftovers,
                cpuQuota,
                quota,
                onHub,
                log));
    }

    /** The first copy completes index 0, and the second copy runs the index that is given. */
    private void makeItIndexed(int laterIndex) {
        onA.set(2, pod("first", 10, "Succeeded"));
        onA.forEach(write -> label(write, "batch.kubernetes.io/job-completion-index", "0"));
        onB.forEach(write -> label(write, "batch.kubernetes.io/job-completion-index", "" + laterIndex));
        onA.add(status("jobs", "train", 10, "{status: {completedIndexes: '0'}}"));
    }

    private static Write label(Write write, String key, String value) {
        write.pod().withObject("/metadata/labels").put(key, value);
        return write;
    }

    /**
     * The logged time falls as the resourceVersion rises, to check that the judge orders the hub's writes by version.
     */
    private static Write workload(String name, int version, String status) {
        return status(
                "workloads",
                name,
                100 - version,
                "{metadata: {resourceVersion: '%d'}, status: {%s}}".formatted(version, status));
    }

    private static Write status(String resource, String name, int second, String yaml) {
        JsonNode object = Yaml.read(yaml.getBytes(UTF_8), name);
        return new Write(
                "someone",
                "",
                "patch",
                resource,
                "status",
                "default",
                name,
                200,
                Instant.ofEpochSecond(second),
                object);
    }

    private static Write pod(String copy, int second, String phase) {
        ObjectNode pod = Json.object();
        pod.withObject("/metadata")
                .put("uid", copy + "-pod")
                .withObject("/labels")
                .put("batch.kubernetes.io/job-name", "train")
                .put("batch.kubernetes.io/controller-uid", copy);
        pod.withObject("/status").put("phase", phase);
        return new Write(
                "kubelet",
                "",
                "update",
                "pods",
                "status",
                "default",
                "train-x",
                200,
                Instant.ofEpochSecond(second),
                pod);
    }

    private static Write write(String token, int second, String resource) {
        return new Write(
                "system:serviceaccount:fairlead-system:fairlead-manager",
                token,
                "patch",
                resource,
                "",
                "",
                "x",
                200,
                Instant.ofEpochSecond(second),
                Json.MAPPER.missingNode());
    }
}
