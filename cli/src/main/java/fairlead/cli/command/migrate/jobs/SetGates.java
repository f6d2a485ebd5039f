package fairlead.cli.command.migrate.jobs;

import fairlead.api.Names;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** What {@link WaitingSets} and {@link RunningSets} share in moving the gate of a StatefulSet or LeaderWorkerSet. */
public final class SetGates {
    private SetGates() {}

    /** What to tell the user while the move has yet to give the set its replicas or its strategy back. */
    public static Optional<String> unfinished(KueueJob work) {
        return WaitingSets.unfinished(work).or(() -> RunningSets.unfinished(work));
    }

    /** Gives the templates in {@code edited} the form that Fairlead's webhook gives them, or else Kueue's. */
    static void move(ObjectNode edited, KueueJob.Job set, boolean gated) {
        set.kind().setSuspended(edited, gated);
        edited.path("spec").findParents("metadata").stream()
                .filter(template -> template.path("spec").has("containers"))
                .forEach(template -> relabel((ObjectNode) template, set, gated));
    }

    /**
     * Kueue's webhook writes the queue into a LeaderWorkerSet's templates, where a worker's Kueue would act on it. Kueue
     * in turn passes over a pod that is labelled as managed from the start.
     */
    private static void relabel(ObjectNode template, KueueJob.Job set, boolean gated) {
        ObjectNode labels = template.withObject("/metadata/labels");
        ObjectNode annotations = template.withObject("/metadata/annotations");
        boolean isLeaderWorkerSet = set.kind().equals(ReplicatedKind.LEADER_WORKER_SET);
        if (!gated) {
            labels.remove(PodNames.MANAGED);
        }
        if (isLeaderWorkerSet && gated) {
            labels.remove(List.of(Names.QUEUE_LABEL, Names.PRIORITY_CLASS_LABEL));
            annotations.remove(PodNames.SERVING_ANNOTATION);
        } else if (isLeaderWorkerSet) {
            Stream.of(Names.QUEUE_LABEL, Names.PRIORITY_CLASS_LABEL)
                    .filter(set.meta().labels()::containsKey)
                    .forEach(key -> labels.put(key, set.meta().labels().get(key)));
            annotations.put(PodNames.SERVING_ANNOTATION, "true");
        }
    }
}
