package fairlead.cli.command.migrate;

import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.protocol.Migration;
import fairlead.api.protocol.Migration.Stage;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.HubInfo;
import fairlead.cli.command.Invocation;
import fairlead.cli.command.clusters.WaitProgress;
import fairlead.cli.command.migrate.jobs.HandBack;
import fairlead.cli.command.migrate.jobs.KueueJob;
import fairlead.cli.command.migrate.jobs.SetGates;
import fairlead.cli.command.migrate.jobs.Write;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives the hub back to Kueue, from any stage of a move. Like the move, it goes on when it is run again. */
record WayBack(Invocation invocation, Clusters clusters, MoveRecord record, Duration timeout) {

    void run() {
        Stage stage = record.stage()
                .orElseThrow(() -> new CommandException(
                        "namespace %s has no record of a move, so there is nothing to undo. Check --manager-namespace."
                                .formatted(record.namespace())));
        Fence fence = new Fence(invocation, timeout);
        if (stage == Stage.PREPARING) {
            fence.lift();
        } else {
            KueueInstallation kueue = record.kueue();
            Migration.WaitingManager manager = record.manager().orElseThrow();
            clusters.requireSameWorkers(record.workerIds());
            Supplier<Survey> surveys =
                    () -> Survey.take(clusters, record.namespace(), kueue.origin(), manager.origin());
            // While the manager runs it can still end its attempts, so they are looked for before anything changes.
            if (stage.letsManagerStart()) {
                refuseFairleadsAttempts(surveys.get());
            }
            refuseLosingClaims(surveys.get());
            fence.raise(kueue, record.namespace(), manager.username());
            requireNoManager(fence);
            // Sets lose their gates next. In an earlier stage the policy has been in force all along.
            if (stage.letsManagerStart()) {
                fence.awaitRaised();
            }
            record.advance(Stage.RETURNING);
            handBack(new HandBack(kueue.origin()), surveys, manager.origin());
            KueueSwitch controller = new KueueSwitch(invocation, kueue, timeout);
            controller.turnOn();
            controller.awaitConnections();
            fence.liftForKueue();
        }
        record.delete();
        invocation.say("Kueue serves the hub again.");
    }

    private static void refuseFairleadsAttempts(Survey survey) {
        List<String> started = survey.jobs().stream()
                .filter(HandBack::isFairleads)
                .map(KueueJob::toString)
                .toList();
        if (!started.isEmpty()) {
            throw new CommandException(
                    ExitCode.UNHEALTHY,
                    ("Kueue cannot adopt what Fairlead has started, and would run it twice: %s. With the manager running, set"
                                    + " stopPolicy to Hold on the ClusterQueues, and let those jobs end or deactivate their Workloads.")
                            .formatted(Text.few(started, ", ")));
        }
    }

    private static void refuseLosingClaims(Survey survey) {
        survey.jobs().stream().filter(HandBack::wouldLoseClaims).findFirst().ifPresent(set -> {
            throw new CommandException(
                    ExitCode.UNHEALTHY,
                    "%s is scaled to zero for a moment on its way back, which would delete its claims. Set whenScaled to Retain in its persistentVolumeClaimRetentionPolicy."
                            .formatted(set));
        });
    }

    private void requireNoManager(Fence fence) {
        if (HubInfo.on(clusters.hub()).isPresent()) {
            fence.awaitRaised();
            throw new CommandException(
                    ExitCode.TIMED_OUT,
                    "the hub now refuses new jobs. Uninstall the manager, as docs/install.md shows, and run this command again.");
        }
    }

    private void handBack(HandBack handBack, Supplier<Survey> surveys, String managersOrigin) {
        WaitProgress.await(
                invocation,
                timeout,
                progress -> {
                    Survey survey = surveys.get();
                    List<Write> writes = Stream.concat(
                                    survey.jobs().stream().flatMap(job -> handBack.writes(job).stream()),
                                    finishedCopies(survey.setting().kinds(), managersOrigin))
                            .toList();
                    writes.forEach(clusters::send);
                    Optional<String> scaledDown = survey.jobs().stream()
                            .flatMap(job -> SetGates.unfinished(job).stream())
                            .findFirst();
                    progress.note(scaledDown.orElse("Writes that are left: %d.".formatted(writes.size())));
                    return writes.isEmpty() && scaledDown.isEmpty();
                },
                last -> "the jobs are not handed back yet, and the hub refuses new ones. %s Run this command again."
                        .formatted(last));
    }

    /** Kueue does not know the copies that Fairlead made and keeps for their logs, and nothing else would release them. */
    private Stream<Write> finishedCopies(JobKinds kinds, String origin) {
        return clusters.workers().values().stream()
                .flatMap(worker -> Survey.jobsOn(worker.client(), kinds, Names.ORIGIN_LABEL + "=" + origin)
                        .flatMap(copy -> Write.removeFinalizer(
                                worker.name(), copy.kind().type(), copy.object(), Names.RESULT_FINALIZER)));
    }
}
