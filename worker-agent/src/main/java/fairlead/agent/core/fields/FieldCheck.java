package fairlead.agent.core.fields;

import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.fields.FieldSupport.State;
import fairlead.agent.core.fields.NewerFields.Use;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes sure, before a copy is created, that the worker keeps every {@link NewerFields newer field} that it uses. */
public final class FieldCheck {
    public sealed interface Verdict {
        record Passed(ObjectNode copy) implements Verdict {}

        /** {@code why} completes the sentence "the worker refused the copy:". */
        record Failed(String why) implements Verdict {}

        /** Not decided yet. {@code dryRun} is empty while another attempt's dry run is under way for the same field. */
        record Open(Optional<Exchange> dryRun) implements Verdict {}
    }

    private record Part(DryRunJob job, List<Use> uses) {
        List<String> names() {
            return uses.stream().map(Use::name).toList();
        }
    }

    private final FieldSupport support;
    private final ObjectNode copy;
    private final List<Part> parts;
    private final Map<Part, String> refusedRuns = new HashMap<>();
    private final List<String> unanswered = new ArrayList<>();

    public FieldCheck(FieldSupport support, JobKind kind, ObjectNode copy) {
        this.support = support;
        this.copy = copy;
        this.parts = DryRunJob.in(kind, copy).stream()
                .map(job -> new Part(job, NewerFields.in(job.spec())))
                .filter(part -> !part.uses().isEmpty())
                .toList();
    }

    /** The caller must send the dry run, if there is one. */
    public Verdict next(Instant now) {
        Optional<String> dropped = refusal((part, use) -> support.of(use.name(), now) == State.DROPPED);
        if (dropped.isPresent()) {
            return new Verdict.Failed(dropped.get());
        }
        if (unanswered.size() >= Timeouts.MAX_UNANSWERED_CREATES) {
            return new Verdict.Failed("it does not answer a dry run of the job: " + unanswered.get(0));
        }
        for (Part part : parts) {
            List<State> states =
                    part.names().stream().map(name -> support.of(name, now)).toList();
            if (states.contains(State.BEING_TRIED)) {
                return new Verdict.Open(Optional.empty());
            }
            if (states.contains(State.UNKNOWN)
                    && refusedRuns.containsKey(part)
                    && !part.job().isTheCopy()) {
                return new Verdict.Failed(
                        ("it would not say whether it keeps %s, since it refuses the dry run of a Job named %s: %s."
                                        + " Ask its owner to let that through, or do without the field.")
                                .formatted(Text.few(part.names(), ", "), DryRuns.NAME, refusedRuns.get(part)));
            }
            if (states.contains(State.UNKNOWN) && !refusedRuns.containsKey(part)) {
                support.trying(part.names());
                return new Verdict.Open(
                        Optional.of(new Exchange(part.job().dryRun(copy), (reply, at) -> tried(part, reply, at))));
            }
        }
        return new Verdict.Passed(copy);
    }

    /** Why the copy, as the worker has stored it, must not run. A webhook can strip what a dry run kept. */
    public Optional<String> defectIn(JsonNode stored) {
        return refusal((part, use) -> stored.at(part.job().pathInCopy(use)).isMissingNode());
    }

    private boolean tried(Part part, Reply reply, Instant now) {
        support.tried(part.names());
        if (reply instanceof Reply.Ok ok) {
            part.uses()
                    .forEach(use ->
                            support.note(use.name(), use.isKeptIn(ok.body().path("spec")), now));
            return true;
        }
        if (reply instanceof Reply.Unknown) {
            unanswered.add(reply.error());
        }
        // A refusal is not retried. If the copy is itself a Job, the reply to its create shows what was dropped.
        return reply.isDenial() && refusedRuns.put(part, reply.error()) == null;
    }

    private Optional<String> refusal(BiPredicate<Part, Use> isDropped) {
        List<String> fields = parts.stream()
                .flatMap(part -> part.uses().stream()
                        .filter(use -> isDropped.test(part, use))
                        .map(use -> part.job().pathInCopy(use)))
                .map(path -> path.substring(1).replaceAll("/([0-9]+)", "[$1]").replace('/', '.'))
                .toList();
        return fields.isEmpty()
                ? Optional.empty()
                : Optional.of("it drops %s. Upgrade that cluster, turn the feature on there, or do without the field."
                        .formatted(Text.few(fields, ", ")));
    }
}
