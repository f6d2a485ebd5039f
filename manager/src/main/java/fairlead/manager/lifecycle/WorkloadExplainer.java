package fairlead.manager.lifecycle;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.inspect.Explanation;
import fairlead.api.inspect.Explanation.Finding;
import fairlead.api.inspect.Explanation.State;
import fairlead.api.inspect.Explanation.Verdict;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.PodFailure;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.AdmissionCheckStates;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.explain.FitReport;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Tells a job's owner where it stands.
 *
 * @param appraisal the scheduler's, if the job wants something of it
 */
public record WorkloadExplainer(ReconcileInput situation, HubWorkload workload, Optional<FitReport> appraisal) {
    private static final Pattern NAMED_WORKLOAD = Pattern.compile("Workload ([-a-z0-9]+)/[-a-z0-9.]*[a-z0-9]");
    private static final String PAST = "Previously: ";

    private record Status(State state, Problem why) {}

    /** The Workload that a job would get, were it submitted at the time of its creation. */
    public static HubWorkload workloadFor(ObjectKey key, HubJob job, QueueCatalog catalog) {
        ObjectNode workload =
                WorkloadWrites.create(key, job, catalog, true).request().body();
        workload.withObjectProperty("metadata")
                .put("creationTimestamp", job.meta().created().toString());
        return HubWorkload.parse(workload);
    }

    public Explanation tell(Explanation.Job job, Explanation.Queue queue) {
        Status status = status();
        return new Explanation(
                job,
                status.state(),
                new Problem(status.why().reason(), discreet(status.why().message())),
                queue,
                appraisal.map(FitReport::quota).or(this::heldQuota).orElse(null),
                appraisal.map(FitReport::clusters).orElseGet(this::assignedCluster),
                checks(),
                attempts(),
                List.of());
    }

    private Status status() {
        Conditions conditions = workload.conditions();
        if (workload.isFinished()) {
            Problem end = conditions.why(HubWorkload.FINISHED);
            return new Status(end.reason().equals(StatusPatch.FAILED) ? State.FAILED : State.SUCCEEDED, end);
        }
        if (workload.isStopOverdue()) {
            return new Status(State.STOPPING, conditions.why(HubWorkload.STOP_OVERDUE));
        }
        if (workload.eviction().isPresent()) {
            return new Status(State.STOPPING, workload.eviction().get());
        }
        if (workload.meta().deleting()) {
            return new Status(
                    State.STOPPING, new Problem("Deleted", "The job has been deleted, and is being stopped."));
        }
        if (appraisal.isPresent()) {
            State state = switch (appraisal.get().verdict()) {
                case YES -> State.STARTABLE;
                case NOT_NOW -> State.WAITING;
                case NO -> State.BLOCKED;
            };
            return new Status(state, appraisal.get().summary());
        }
        Admission admission = workload.admission();
        if (admission == null) {
            return outOfLine();
        }
        return new Status(
                admission.awaitsChecks() ? State.WAITING : State.ADMITTED,
                conditions.why(
                        conditions.isTrue(HubWorkload.WAITING_FOR_WORKER)
                                ? HubWorkload.WAITING_FOR_WORKER
                                : HubWorkload.ADMITTED));
    }

    private Status outOfLine() {
        HubJob job = situation.job();
        Optional<Problem> fault = job == null
                ? Optional.of(workload.conditions().why(HubWorkload.QUOTA_RESERVED))
                        .filter(stored -> !stored.reason().isEmpty())
                : Pending.need(situation, job, workload).fault();
        boolean passes = workload.isActive() && workload.backoffEnd().isAfter(Instant.EPOCH);
        return fault.map(why -> new Status(passes ? State.WAITING : State.BLOCKED, why))
                .orElseGet(() -> new Status(
                        State.WAITING,
                        new Problem(
                                "PendingEvaluation",
                                "Fairlead is storing a change to the job. Ask again in a moment.")));
    }

    private Optional<Finding> heldQuota() {
        return workload.held()
                .filter(held -> !workload.isFinished())
                .map(held -> new Finding(
                        held.clusterQueue(),
                        Verdict.YES,
                        HubWorkload.QUOTA_RESERVED,
                        "Holds %s.".formatted(held.usage().describe())));
    }

    private List<Finding> assignedCluster() {
        String name = workload.cluster();
        if (name.isEmpty()) {
            return List.of();
        }
        if (workload.isFinished()) {
            return List.of(new Finding(name, Verdict.YES, "Ended", "The job ended here."));
        }
        if (situation.copy() instanceof CopyState.OutOfReach away) {
            return List.of(new Finding(
                    name, Verdict.NOT_NOW, away.why().reason(), away.why().message()));
        }
        if (!(situation.copy() instanceof CopyState.Reported reported)) {
            return List.of(new Finding(name, Verdict.NOT_NOW, "Assigned", "It has not reported the job yet."));
        }
        int unbound = reported.report().unbound().values().stream()
                .mapToInt(Integer::intValue)
                .sum();
        Finding found = switch (reported.report().phase()) {
            case CREATING -> new Finding(name, Verdict.NOT_NOW, "Creating", "The job is being created here.");
            case REJECTED -> new Finding(name, Verdict.NO, "Rejected", "It would not take the job.");
            case RUNNING ->
                unbound == 0
                        ? new Finding(name, Verdict.YES, "Placed", "All of the job's pods have a node here.")
                        : new Finding(
                                name, Verdict.NOT_NOW, "Placing", "Pods without a node yet: %d.".formatted(unbound));
            case ENDED -> new Finding(name, Verdict.YES, "Ended", "The job ended here.");
            case INTERRUPTED, GONE -> new Finding(name, Verdict.NOT_NOW, "Stopping", "The job is leaving it.");
        };
        return List.of(new Finding(
                name,
                found.verdict(),
                found.reason(),
                (found.message() + " " + reported.report().note()).strip()));
    }

    private List<Finding> checks() {
        Admission admission = workload.admission();
        if (admission == null || workload.isFinished()) {
            return List.of();
        }
        String dispatcher = situation
                .catalog()
                .clusterQueue(admission.clusterQueue())
                .found()
                .flatMap(queue -> queue.checks().dispatcher())
                .orElse("");
        return AdmissionCheckStates.of(workload).items().stream()
                .filter(check -> !Json.text(check.path("name")).equals(dispatcher))
                .map(check -> {
                    String state = Json.text(check.path("state"));
                    Verdict verdict = state.equals(AdmissionCheckStates.READY)
                            ? Verdict.YES
                            : state.equals(AdmissionCheckStates.REJECTED) ? Verdict.NO : Verdict.NOT_NOW;
                    return discreet(new Finding(
                            Json.text(check.path("name")), verdict, state, Json.text(check.path("message"))));
                })
                .toList();
    }

    private Explanation.Attempts attempts() {
        return new Explanation.Attempts(
                workload.attempt().number() - (workload.admission() == null ? 1 : 0),
                workload.evictions().stream()
                        .map(eviction -> new Explanation.Eviction(
                                Objects.requireNonNullElse(eviction.underlyingCause(), "")
                                                .isEmpty()
                                        ? eviction.reason()
                                        : eviction.reason() + "/" + eviction.underlyingCause(),
                                eviction.count()))
                        .toList(),
                remembered(HubWorkload.EVICTED),
                remembered(PodFailure.CONDITION));
    }

    /** What a condition says, or said before a new attempt turned it off. */
    private @Nullable String remembered(String condition) {
        String message = workload.conditions().message(condition);
        return message.isEmpty()
                ? null
                : discreet(message.startsWith(PAST) ? message.substring(PAST.length()) : message);
    }

    private Finding discreet(Finding finding) {
        return new Finding(finding.name(), finding.verdict(), finding.reason(), discreet(finding.message()));
    }

    /** The first release stored texts that name Workloads of other namespaces, which the asker may not see. */
    private String discreet(String text) {
        String own = workload.meta().key().namespace();
        return NAMED_WORKLOAD
                .matcher(text)
                .replaceAll(named -> named.group(1).equals(own)
                        ? Matcher.quoteReplacement(named.group())
                        : "a job in another namespace");
    }
}
