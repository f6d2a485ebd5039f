package fairlead.agent.core.attempt;

import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.copy.CopyTracker;
import fairlead.agent.core.pods.AttemptPods;
import fairlead.agent.core.removal.ProgressSaver;
import fairlead.agent.core.removal.Removal;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Turns what is known of an attempt into the report for the manager. It changes nothing. */
record AttemptReporter(
        Attempt attempt,
        CopyTracker copy,
        CopyCreation creation,
        ProgressRestorer seeding,
        ProgressSaver handover,
        Removal removal,
        AttemptPods pods,
        String lastError) {
    AttemptReport gone() {
        return report(Phase.GONE, Json.object(), "");
    }

    AttemptReport present() {
        String provenance = copy.ended()
                .or(() -> copy.latest().filter(seen -> !seen.meta().deleting()))
                .map(seen -> seen.meta().annotations().get(Names.PROVENANCE_ANNOTATION))
                .orElse("");
        boolean noPodCanCome = (removal.noPodCanCome() || handover.awaitsLastPods())
                && creation.doubtUntil().isEmpty();
        return inItsPhase().withProvenance(provenance).withLastPods(noPodCanCome ? pods.allTerminating() : Map.of());
    }

    private AttemptReport inItsPhase() {
        if (copy.ended().isPresent()) {
            return report(Phase.ENDED, copy.ended().get().status(), noteOfEnded());
        }
        if (creation.flaw().isPresent() && !removal.isOrdered()) {
            return report(Phase.REJECTED, Json.object(), creation.flaw().get());
        }
        if (seeding.isUnderWay() && !removal.isOrdered()) {
            return seeding.refusal()
                    .map(why -> report(Phase.REJECTED, Json.object(), why))
                    .orElseGet(() -> report(
                            Phase.CREATING, Json.object(), seeding.holdUp().orElse(lastError)));
        }
        Optional<Copy> running = copy.running();
        if (running.isPresent()) {
            return pods.running(attempt, running.get(), lastError);
        }
        if (creation.pending().isPresent()) {
            return report(Phase.CREATING, Json.object(), lastError);
        }
        return creation.rejection()
                .map(why -> report(Phase.REJECTED, Json.object(), why))
                .orElseGet(() -> report(Phase.INTERRUPTED, handover.progress().toStatus(), remains()));
    }

    private AttemptReport report(Phase phase, ObjectNode status, String note) {
        return new AttemptReport(
                attempt, copy.key(), phase, status, Map.of(), pods.bound(), false, false, note, pods.failure());
    }

    /** A finished copy that someone has deleted is held until its result is stored, which may need a person. */
    private String noteOfEnded() {
        return removal.isOrdered()
                        || copy.latest().filter(seen -> seen.meta().deleting()).isPresent()
                ? remains()
                : "";
    }

    private String remains() {
        if (!lastError.isEmpty()) {
            return lastError;
        }
        return handover.isUnderWay() ? handover.holdUp() : removal.remains();
    }
}
