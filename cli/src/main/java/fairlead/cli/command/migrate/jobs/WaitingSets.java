package fairlead.cli.command.migrate.jobs;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves the gate of a StatefulSet or LeaderWorkerSet whose pods on the hub all wait, as a dispatched one's do too.
 * Kueue's webhook gates each new pod, while Fairlead gates the template. A controller may make pods from an earlier
 * template for as long as a rollout lasts, and one of pods that never start does not end. So the set is scaled to zero for
 * the edit. A copy on a worker is not touched.
 */
final class WaitingSets {

    /** On a set that the move has scaled to zero: the replicas that it gets back. */
    private static final String REPLICAS_ANNOTATION = Names.PREFIX + "replicas-before-move";

    private WaitingSets() {}

    /** What to tell the user while the move has yet to give the set its replicas back. */
    static Optional<String> unfinished(KueueJob work) {
        return work.job()
                .filter(job -> job.isSet() && job.meta().annotations().containsKey(REPLICAS_ANNOTATION))
                .map("%s is scaled to zero until its gated pods on the hub have gone. See what holds them."::formatted);
    }

    /** The replicas that the set has, or gets back. */
    static int replicas(KueueJob.Job set) {
        String noted = Meta.annotation(set.object(), REPLICAS_ANNOTATION);
        return noted.matches("[0-9]{1,9}") ? Integer.parseInt(noted) : ReplicatedKind.replicas(set.object());
    }

    /** Whether scaling to zero would delete the set's claims on the hub. */
    static boolean wouldLoseClaims(KueueJob.Job set) {
        return ReplicatedKind.replicas(set.object()) > 0
                && set.object().path("spec").findValuesAsString("whenScaled").contains("Delete");
    }

    /** The next writes towards a template with the gate, or without it. */
    static List<Write> writes(KueueJob work, boolean gated) {
        KueueJob.Job set = work.job().orElseThrow();
        String noted = set.meta().annotations().get(REPLICAS_ANNOTATION);
        ObjectNode edited = set.object().deepCopy();
        if (set.meta().deleting() || (set.isSuspended() == gated && noted == null)) {
            return List.of();
        } else if (set.isSuspended() != gated) {
            SetGates.move(edited, set, gated);
            edited.withObject("/metadata/annotations")
                    .put(REPLICAS_ANNOTATION, noted == null ? "" + ReplicatedKind.replicas(edited) : noted);
            Json.put(edited, ReplicatedKind.REPLICAS, 0);
        } else if (!work.pods().isEmpty()) {
            // A StatefulSet's controller does not scale down past a pod that is not ready.
            return work.pods().stream()
                    .flatMap(pod -> Write.delete(Fate.HUB, ResourceType.POD, pod, PodNames.MANAGED))
                    .toList();
        } else if (isEmpty(set)) {
            edited.withObject("/metadata/annotations").remove(REPLICAS_ANNOTATION);
            Json.put(edited, ReplicatedKind.REPLICAS, replicas(set));
        }
        return Write.patch(Fate.HUB, set.kind().type(), set.object(), Json.mergePatch(set.object(), edited))
                .toList();
    }

    private static boolean isEmpty(KueueJob.Job set) {
        long generation = set.meta().generation();
        JsonNode status = set.object().path("status");
        return status.path("replicas").asInt(0) == 0
                && status.path("observedGeneration").asLong(generation) >= generation;
    }
}
