package fairlead.api.protocol;

import fairlead.api.Text;
import fairlead.api.kube.Syntax;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The first pod of an attempt that failed or cannot start. Every reader of the Workload sees this, so it holds nothing
 * that a container has written.
 *
 * @param container empty if the pod failed as a whole, as when it was evicted
 * @param exitCode present if the container has ended
 * @param reason Kubernetes's word for it, such as OOMKilled, Evicted or ErrImagePull
 * @param detail what the kubelet or the control plane said, if anything
 */
public record PodFailure(
        String pod,
        String node,
        String container,
        Stage stage,
        @Nullable Integer exitCode,
        String reason,
        String detail) {

    /** The type of the Workload condition that reports the failure. */
    public static final String CONDITION = "PodFailed";

    public enum Stage {
        /** The container cannot start, so it has no log. */
        WAITING,
        /** The container failed and was restarted in place, so the relevant log is the previous one. */
        RESTARTED,
        ENDED
    }

    public PodFailure {
        pod = Text.oneLine(Objects.requireNonNull(pod, "pod"));
        node = Text.oneLine(Objects.requireNonNullElse(node, ""));
        container = Text.oneLine(Objects.requireNonNullElse(container, ""));
        Objects.requireNonNull(stage, "stage");
        // The reason goes into a condition, and the hub refuses a status whose reason is malformed.
        reason = reason != null && Syntax.CONDITION_REASON.matches(reason) ? reason : "Error";
        detail = Text.oneLine(Objects.requireNonNullElse(detail, ""));
    }

    /** Such as "container main of pod train-x7 on node gpu-3 exited with code 137 (OOMKilled)." */
    public String describe() {
        String subject = (container.isEmpty() ? "" : "container " + container + " of ") + "pod " + pod
                + (node.isEmpty() ? "" : " on node " + node);
        String verb =
                stage == Stage.WAITING ? "cannot start" : exitCode == null ? "failed" : "exited with code " + exitCode;
        return "%s %s (%s)%s".formatted(subject, verb, reason, detail.isEmpty() ? "." : ": " + detail);
    }
}
