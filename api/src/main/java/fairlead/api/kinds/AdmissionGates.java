package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Kueue's {@code admission-gated-by} annotation, which keeps a job out of its queue until every gate is removed. */
public final class AdmissionGates {
    public static final String ANNOTATION = Names.KUEUE_PREFIX + "admission-gated-by";

    private static final Pattern NAME = Pattern.compile(
            "(?=.{1,63}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&'()*+;=:]+");

    private AdmissionGates() {}

    public static List<String> of(Meta job) {
        return parse(job.annotations().getOrDefault(ANNOTATION, ""));
    }

    /** Whether an update only restores removed gates that the job was created with, as reapplying a manifest does. */
    public static boolean areRepeated(Meta before, Meta after) {
        return !of(before).containsAll(of(after))
                && parse(before.annotations().getOrDefault(Names.MANIFEST_GATES_ANNOTATION, ""))
                        .containsAll(of(after));
    }

    private static List<String> parse(String names) {
        return names.isEmpty()
                ? List.of()
                : Stream.of(names.split(",", -1)).map(String::strip).toList();
    }

    /** Throws {@link InvalidInputException} for a list that Kueue refuses. */
    public static void validate(Meta job) {
        List<String> gates = of(job);
        if (Set.copyOf(gates).size() < gates.size() || !gates.stream().allMatch(NAME.asMatchPredicate())) {
            throw new InvalidInputException(
                    "The annotation %s is malformed. List distinct names of up to 63 characters, like example.com/budget, with commas between."
                            .formatted(ANNOTATION));
        }
    }

    /** Refuses an edit that adds a gate, because the job's admission may already be under way. */
    public static void checkEdit(Meta before, Meta after) {
        if (!of(before).containsAll(of(after))) {
            throw new InvalidInputException(
                    "It cannot gain a gate in %s once it exists. To hold it, deactivate its Workload."
                            .formatted(ANNOTATION));
        }
    }

    /** Why the job waits; empty if it has no gate. */
    public static Optional<Problem> waitReason(Meta job) {
        List<String> gates = of(job);
        return gates.isEmpty()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "AdmissionGated",
                        Text.oneLine("Admission is gated by %s. The job is queued once its annotation %s lists no gate."
                                .formatted(Text.few(gates, ", "), ANNOTATION))));
    }
}
