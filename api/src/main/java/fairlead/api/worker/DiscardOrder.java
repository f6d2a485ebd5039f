package fairlead.api.worker;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import java.util.List;

/**
 * An operator's order to delete orphaned copies. It is an annotation on the WorkerCluster, which the manager removes
 * once it has carried the order out.
 *
 * @param targets jobs as NAMESPACE/NAME, or {@link #FINISHED} or {@link #ALL}
 */
public record DiscardOrder(List<String> targets) {
    public static final String FINISHED = "finished";
    public static final String ALL = "all";
    public static final DiscardOrder NOTHING = new DiscardOrder(List.of());

    /** The annotation starts with the object's UID, so an order that is restored from a backup deletes nothing. */
    public static DiscardOrder of(Meta workerCluster) {
        List<String> words = List.of(workerCluster
                .annotations()
                .getOrDefault(Names.DISCARD_ANNOTATION, "")
                .split(",", -1));
        return words.get(0).equals(workerCluster.uid()) ? new DiscardOrder(words.subList(1, words.size())) : NOTHING;
    }

    public String toAnnotation(Meta workerCluster) {
        return workerCluster.uid() + "," + String.join(",", targets);
    }

    public boolean covers(ObjectKey job, boolean finished) {
        return targets.contains(ALL) || (finished && targets.contains(FINISHED)) || targets.contains(job.toString());
    }
}
