package fairlead.api.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Syntax;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * The pods that an attempt has lost with their nodes. The agent only reports them, and the manager decides what follows.
 *
 * @param suspected whether no loss is certain yet: a node is down and its pods may run on, or a pod was deleted on a node
 *     that is being emptied, perhaps by its own controller
 * @param failedAt when the copy's controller decided that the job has failed, in epoch seconds; 0 if it has not
 * @param ownFailures how many of the attempt's pods have failed by the job's own fault
 * @param peerFailures how many others ran beside a lost pod and failed soon after, as the ranks of a gang do
 */
public record NodeFault(
        Losses losses,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean suspected,
        long failedAt,
        int ownFailures,
        int peerFailures) {

    /** How long after a pod's loss the rest of its job may fail of it. PyTorch waits 10 minutes for a silent NCCL rank. */
    public static final Duration AFTERMATH = Duration.ofMinutes(15);

    public enum Cause {
        FAILED("failed"),
        /** As a spot node is. */
        RECLAIMED("was shut down or removed"),
        DRAINED("was drained");

        private final String verb;

        Cause(String verb) {
            this.verb = verb;
        }
    }

    /**
     * The part of a fault that the pods themselves no longer show once they have gone. Times are epoch seconds.
     *
     * @param pod the pod that was lost last, which {@code cause} and {@code evidence} are about
     * @param evidence the condition or reason from which the cause was read
     * @param nodes that pod's node, and then those of the other lost pods
     * @param indexes the completion indexes of the lost pods, as a Job's status spells them
     * @param since when the first fault began
     * @param last when the last pod was lost
     */
    public record Losses(
            Cause cause, String pod, String evidence, List<String> nodes, String indexes, long since, long last) {
        private static final int MAX_NODES = 16;

        public Losses {
            Objects.requireNonNull(cause, "cause");
            pod = Text.oneLine(Objects.requireNonNullElse(pod, ""));
            evidence = Text.oneLine(Objects.requireNonNullElse(evidence, ""));
            nodes = Json.orEmpty(nodes).stream()
                    .filter(Syntax.DNS_SUBDOMAIN::matches)
                    .distinct()
                    .limit(MAX_NODES)
                    .toList();
            indexes = Objects.requireNonNullElse(indexes, "");
        }

        /** Such as "node gpu-3 was drained under pod train-x7 (EvictionByEvictionAPI)." */
        public String describe() {
            String others = nodes.size() > 1
                    ? " Pods were also lost on %s.".formatted(Text.few(nodes.subList(1, nodes.size()), ", "))
                    : "";
            return "%s %s under pod %s (%s).%s"
                    .formatted(nodes.isEmpty() ? "a node" : "node " + nodes.get(0), cause.verb, pod, evidence, others);
        }

        /** Whether what happens at this epoch second may still be a result of the last loss. */
        public boolean explains(long time) {
            return time <= last + AFTERMATH.toSeconds();
        }
    }

    public NodeFault {
        Objects.requireNonNull(losses, "losses");
    }
}
