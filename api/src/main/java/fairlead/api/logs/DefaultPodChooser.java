package fairlead.api.logs;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the pod to show when the caller names none: the job's leading pod, and then any pod that replaces it. */
final class DefaultPodChooser {
    private final LogFocus focus;
    /** The UIDs of pods that are no replacement: the first chosen pod's peers, and every pod already shown. */
    private final Set<String> passedOver = new HashSet<>();

    private @Nullable LogPod shown;

    DefaultPodChooser(LogFocus focus) {
        this.focus = focus;
    }

    /** With {@code canWait}, returns empty instead of a pod outside the leading pod set. */
    Optional<LogPod> among(List<LogPod> pods, boolean canWait) {
        LogPod current = shown;
        if (current != null) {
            return pods.stream().filter(pod -> pod.uid().equals(current.uid())).findFirst();
        }
        return pods.stream()
                .filter(pod -> !canWait || pod.podSet().isEmpty() || isInLeadingSet(pod))
                .min(preference());
    }

    /** A newer pod with the same pod set and index as the pod that is shown. */
    Optional<LogPod> replacement(List<LogPod> pods) {
        LogPod current = shown;
        return pods.stream()
                .filter(pod -> current != null
                        && !passedOver.contains(pod.uid())
                        && pod.podSet().equals(current.podSet())
                        && pod.index() == current.index())
                .min(Comparator.comparing(LogPod::created));
    }

    boolean show(LogPod pod, List<LogPod> pods) {
        boolean changed = shown == null || !shown.uid().equals(pod.uid());
        if (shown == null) {
            pods.forEach(peer -> passedOver.add(peer.uid()));
        }
        passedOver.add(pod.uid());
        shown = pod;
        return changed;
    }

    private boolean isInLeadingSet(LogPod pod) {
        return focus.podSet().isEmpty() || pod.podSet().equals(focus.podSet());
    }

    private Comparator<LogPod> preference() {
        Comparator<LogPod> cause = Comparator.comparing(
                        (LogPod pod) -> !pod.name().equals(focus.failedPod()))
                .thenComparing(LogPod::failedAt);
        Comparator<LogPod> leader = Comparator.comparing((LogPod pod) -> !isInLeadingSet(pod))
                .thenComparingInt(pod -> LogFocus.rank(pod.podSet().isEmpty() ? pod.name() : pod.podSet()))
                .thenComparingInt(LogPod::index)
                .thenComparing(pod -> pod.finished() && pod.firstFailure().isPresent())
                .thenComparing(LogPod::created, Comparator.reverseOrder())
                .thenComparing(LogPod::name);
        return focus.failed() ? cause.thenComparing(leader) : leader;
    }
}
