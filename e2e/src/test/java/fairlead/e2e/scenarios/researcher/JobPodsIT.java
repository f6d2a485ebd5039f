package fairlead.e2e.scenarios.researcher;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.AggregatedApi;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.User;
import fairlead.sandbox.fleet.HubUser;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A job's pods and events, and what exec answers before it reaches a container. */
class JobPodsIT extends Scenario {

    @Test
    void onlyTheJobsOwnPodsAndEventsAreShownAndExecNeedsItsOwnRightAndIsLogged(Sandbox sandbox) {
        tenant.open();
        SubmittedJob job = tenant.submit(job("train").pods(2));
        String otherPod =
                tenant.submit(job("train2")).awaitRunning().getMetadata().getName();
        List<String> pods = job.awaitPods(2).stream()
                .map(pod -> pod.getMetadata().getName())
                .toList();
        AggregatedApi.await(fleet.hub());
        Cli editor = user("grace", tenant.name, HubUser.Access.EDITOR).cli();
        User ada = user("ada");

        assertThat(editor.run("pods", "train", "-o", "wide"))
                .containsPattern("NAME +READY +STATUS +RESTARTS +AGE +IP +NODE")
                .contains(pods)
                .doesNotContain(otherPod);
        eventually(() -> {
            String events = editor.run("events", "train");
            assertThat(events).contains("SuccessfulCreate", "job/train ", "pod/" + pods.get(0));
        });
        assertThat(editor.run("events", "train")).doesNotContain(otherPod);
        assertThat(editor.tryRun("exec", "train", "--", "ls").err()).contains("denied access", "workloads/exec");

        CommandResult elsewhere = ada.cli().tryRun("exec", "train", "--pod", otherPod, "--", "echo", "two\nlines");
        assertThat(elsewhere.err()).contains("The job has no pod");
        assertThat(elsewhere.exitCode()).isEqualTo(3);
        assertThat(Disk.read(sandbox.managers().get(0).log()))
                .contains("User %s runs [\"echo\",\"two\\nlines\"] in pod %s".formatted(ada.username(), otherPod));
    }

    @Test
    @Tag("slow")
    void aJobThatWaitsSaysSoAndAHubLocalJobShowsItsPodsToo() {
        tenant.createQueue(1, "{}");
        SubmittedJob running = tenant.submit(job("local"));
        eventually(() -> assertThat(running.podsOn(fleet.hub())).hasSize(1));
        tenant.submit(job("waits")).awaitWaiting("WaitingForQuota", "cpu");
        AggregatedApi.await(fleet.hub());
        Cli cli = Cli.on(fleet.hub()).in(tenant.name);

        assertThat(cli.run("pods", "local"))
                .contains(running.podsOn(fleet.hub()).get(0).getMetadata().getName());
        assertThat(cli.run("events", "local")).contains("SuccessfulCreate");
        assertThat(cli.tryRun("pods", "waits").err()).contains("is queued, and has no pods yet");

        tenant.kubectl("delete", "job", "waits", "local", "--cascade=foreground");
        eventually(() -> assertThat(running.podsOn(fleet.hub())).isEmpty());
    }
}
