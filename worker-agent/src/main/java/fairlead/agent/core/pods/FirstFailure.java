package fairlead.agent.core.pods;

import fairlead.api.protocol.PodFailure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The pod to blame for an attempt's trouble. It is remembered, since controllers delete the pods that fail. */
final class FirstFailure {
    private @Nullable ObservedFailure earliest;
    private @Nullable PodFailure stuck;
    private boolean stuckIsGone;

    /** A pod that never started comes first: the other pods may have failed while they waited for it. */
    Optional<PodFailure> get() {
        return Optional.ofNullable(stuck).or(() -> Optional.ofNullable(earliest).map(ObservedFailure::failure));
    }

    void note(ObservedFailure observedFailure) {
        PodFailure failure = observedFailure.failure();
        if (failure.stage() != PodFailure.Stage.WAITING) {
            if (earliest == null || observedFailure.at().isBefore(earliest.at())) {
                earliest = observedFailure;
            }
        } else if (stuck == null || stuckIsGone || saysMore(failure, stuck)) {
            stuck = failure;
            stuckIsGone = false;
        }
    }

    void podChanged(PodInfo pod) {
        ObservedFailure observedFailure = pod.observedFailure();
        boolean waits = observedFailure != null && observedFailure.failure().stage() == PodFailure.Stage.WAITING;
        if (stuck != null && !waits && !pod.deleting() && (isStuck(pod) || (stuckIsGone && pod.ready()))) {
            stuck = null;
        }
        if (observedFailure != null) {
            note(observedFailure);
        }
    }

    void podGone(PodInfo pod) {
        stuckIsGone |= isStuck(pod);
    }

    private boolean isStuck(PodInfo pod) {
        return stuck != null && stuck.pod().equals(pod.key().name());
    }

    /** The kubelet alternates ImagePullBackOff with the pull's error. Each change costs a write, so it is ignored. */
    private static boolean saysMore(PodFailure latest, PodFailure known) {
        return latest.pod().equals(known.pod())
                && !latest.reason().equals(known.reason())
                && !latest.reason().equals(ObservedFailure.PULL_BACK_OFF);
    }
}
