package fairlead.agent.core.pods;

import fairlead.api.protocol.PodFailure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which pod to blame for an attempt's trouble. It remembers, since controllers delete the pods that fail. */
final class FirstFailure {
    private @Nullable ObservedFailure earliest;
    private @Nullable PodFailure stuck;
    private boolean stuckIsGone;

    /** A pod that never started comes first: the others may have failed from waiting for it. */
    Optional<PodFailure> get() {
        return Optional.ofNullable(stuck).or(() -> Optional.ofNullable(earliest).map(ObservedFailure::failure));
    }

    void note(ObservedFailure mishap) {
        PodFailure failure = mishap.failure();
        if (failure.stage() != PodFailure.Stage.WAITING) {
            if (earliest == null || mishap.at().isBefore(earliest.at())) {
                earliest = mishap;
            }
        } else if (stuck == null || stuckIsGone || saysMore(failure, stuck)) {
            stuck = failure;
            stuckIsGone = false;
        }
    }

    void podChanged(PodInfo pod) {
        ObservedFailure mishap = pod.mishap();
        boolean waits = mishap != null && mishap.failure().stage() == PodFailure.Stage.WAITING;
        if (stuck != null && !waits && !pod.deleting() && (isStuck(pod) || (stuckIsGone && pod.ready()))) {
            stuck = null;
        }
        if (mishap != null) {
            note(mishap);
        }
    }

    void podGone(PodInfo pod) {
        stuckIsGone |= isStuck(pod);
    }

    private boolean isStuck(PodInfo pod) {
        return stuck != null && stuck.pod().equals(pod.key().name());
    }

    /** The kubelet shows a pull's error and its back-off in turn, and each change would cost a write. */
    private static boolean saysMore(PodFailure latest, PodFailure known) {
        return latest.pod().equals(known.pod())
                && !latest.reason().equals(known.reason())
                && !latest.reason().equals(ObservedFailure.PULL_BACK_OFF);
    }
}
