package fairlead.api.logs;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LogPlanTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final String RUNNING = "state: {running: {}}";
    private static final String PULLING = "state: {waiting: {reason: ImagePullBackOff}}";

    private LogPlan plan;

    @Test
    void theLeadingPodIsWaitedForThoughOthersRun() {
        plan = new LogPlan(query("follow"), new LogFocus("launcher", false, ""));
        LogPod worker = pod("w-0", "worker", RUNNING);

        assertThat(following(worker).notes())
                .containsExactly("Waiting for a pod of set launcher. So far the job has w-0.");
        assertThat(following(worker).notes()).isEmpty();
        assertThat(following(worker, pod("l-0", "launcher", PULLING)).notes())
                .containsExactly("Waiting for pod/l-0/main (ImagePullBackOff).");
        assertThat(opened(following(worker, pod("l-0", "launcher", RUNNING)))).containsExactly("pod/l-0/main");
    }

    @Test
    void aFailedJobShowsThePodThatFailedFirstUnlessOneIsOnRecord() {
        LogPod[] pods = {
            pod("a", "master", failedAt(9)), pod("b", "worker", failedAt(3)), pod("c", "worker", failedAt(5))
        };

        plan = new LogPlan(query(), new LogFocus("master", true, ""));
        assertThat(opened(last(pods))).containsExactly("pod/b/main");
        plan = new LogPlan(query(), new LogFocus("master", true, "c"));
        assertThat(opened(last(pods))).containsExactly("pod/c/main");
    }

    @Test
    void aFollowerGoesOnWithAReplacementButNotWithAPeer() {
        plan = new LogPlan(query("follow", "tailLines=5"), LogFocus.NONE);
        LogPod peer = pod("b", "main", RUNNING);
        LogSource first = following(pod("a", "main", RUNNING), peer).open().get(0);
        plan.closed(first, Optional.empty(), NOW);
        LogPod failed = pod("a", "main", failedAt(1));

        assertThat(following(failed, peer).open()).isEmpty();
        LogPlan.Step next = following(failed, peer, pod("c", "main", RUNNING));

        assertThat(opened(next)).containsExactly("pod/c/main");
        assertThat(first.parameters()).containsEntry("tailLines", "5");
        assertThat(next.open().get(0).parameters()).doesNotContainKey("tailLines");
    }

    @Test
    void aRestartedContainerIsReadAgainOnceItsEarlierRunHasBeen() {
        plan = new LogPlan(query("follow"), LogFocus.NONE);
        LogSource first = following(pod("a", "main", RUNNING)).open().get(0);
        LogPod restarted = pod("a", "main", RUNNING + ", restartCount: 1");

        assertThat(following(restarted).open()).isEmpty();
        plan.closed(first, Optional.empty(), NOW);
        LogPlan.Step next = following(restarted);

        assertThat(opened(next)).containsExactly("pod/a/main");
        assertThat(next.notes()).containsExactly("pod/a/main has restarted; this is its run 2.");
    }

    @Test
    void aLogThatClosesUnderARunningContainerIsBroken() {
        plan = new LogPlan(query("follow"), LogFocus.NONE);
        LogPod pod = pod("a", "main", RUNNING);
        plan.closed(following(pod).open().get(0), Optional.empty(), NOW);

        assertThat(plan.next(List.of(pod), false, 9, NOW.plusSeconds(5)).end()).isEmpty();
        assertThat(plan.next(List.of(pod), false, 9, NOW.plusSeconds(31)).end().map(Problem::reason))
                .contains("Broken");
    }

    @Test
    void allPodsAreReadInTurnAndOneThatFailsIsNamedAtTheEnd() {
        plan = new LogPlan(query("allPods"), LogFocus.NONE);
        LogPod[] pods = {pod("b", "main", RUNNING), pod("a", "main", RUNNING)};
        LogPlan.Step first = last(pods);
        assertThat(opened(first)).containsExactly("pod/a/main");

        plan.closed(first.open().get(0), Optional.of(new Problem("Refused", "Its node is down.")), NOW);
        LogPlan.Step second = last(pods);
        assertThat(second.notes()).containsExactly("Its node is down.");
        plan.closed(second.open().get(0), Optional.empty(), NOW);

        assertThat(last(pods).end()).contains(LogEnd.INCOMPLETE.problem("Output is missing from pod/a/main."));
    }

    @Test
    void aPodThatGoesBeforeItsTurnIsMissed() {
        plan = new LogPlan(query("allPods", "follow"), LogFocus.NONE);
        LogPlan.Step first = plan.next(List.of(pod("a", "main", RUNNING), pod("b", "main", RUNNING)), false, 0, NOW);
        assertThat(opened(first)).containsExactly("pod/a/main");
        assertThat(first.notes()).singleElement().asString().contains("Not all containers can be followed at once");
        plan.closed(first.open().get(0), Optional.empty(), NOW);

        assertThat(last().end().map(Problem::message)).contains("Output is missing from pod/b/main.");
    }

    @Test
    void aFailedInitContainerIsShownInsteadOfTheMainContainer() {
        plan = new LogPlan(query(), LogFocus.NONE);
        LogPod pod = LogPod.parse(yaml("""
                metadata: {name: a, uid: a}
                spec: {initContainers: [{name: fetch}], containers: [{name: main}]}
                status:
                  initContainerStatuses:
                  - {name: fetch, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 2}}}
                  containerStatuses: [{name: main, state: {waiting: {reason: PodInitializing}}}]
                """));

        assertThat(opened(last(pod))).containsExactly("pod/a/fetch");
    }

    @Test
    void whoeverDoesNotFollowIsToldWhyThereIsNothing() {
        plan = new LogPlan(query(), LogFocus.NONE);
        assertThat(last(pod("a", "main", PULLING)).end())
                .contains(LogEnd.NOT_STARTED.problem("No container has started in pod/a/main (ImagePullBackOff)."));
        plan = new LogPlan(query("pod=z"), LogFocus.NONE);
        assertThat(last(pod("a", "main", RUNNING)).end())
                .contains(LogEnd.NO_SUCH_POD.problem("The job has no pod z. Its pods are a."));
    }

    private LogPlan.Step following(LogPod... pods) {
        return plan.next(List.of(pods), false, 9, NOW);
    }

    private LogPlan.Step last(LogPod... pods) {
        return plan.next(List.of(pods), true, 9, NOW);
    }

    private static List<String> opened(LogPlan.Step step) {
        return step.open().stream().map(LogSource::toString).toList();
    }

    private static LogQuery query(String... terms) {
        Map<String, String> parameters = new HashMap<>();
        for (String term : terms) {
            String[] parts = term.split("=", 2);
            parameters.put(parts[0], parts.length == 1 ? "true" : parts[1]);
        }
        return LogQuery.parse(parameters);
    }

    private static String failedAt(int second) {
        return "state: {terminated: {exitCode: 1, finishedAt: '%s'}}".formatted(NOW.plusSeconds(second));
    }

    private static LogPod pod(String name, String podSet, String state) {
        return LogPod.parse(
                yaml("""
                metadata: {name: %1$s, uid: %1$s, labels: {fairlead.dev/pod-set: %2$s}}
                spec: {nodeName: n1, containers: [{name: main}]}
                status: {phase: %3$s, containerStatuses: [{name: main, %4$s}]}
                """.formatted(name, podSet, state.contains("terminated") ? "Failed" : "Running", state)));
    }
}
