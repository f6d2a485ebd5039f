package fairlead.api.kinds.pods;

import fairlead.api.Names;
import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The labels, annotations and other names by which pods are queued. They are stored, and so can never change. */
public final class PodNames {
    public static final String GATE = Names.KUEUE_PREFIX + "admission";
    /** A label of every pod that waits behind the gate or has passed it, and a finalizer of a group's members. */
    public static final String MANAGED = Names.KUEUE_PREFIX + "managed";
    /** On a pod template and its pods: the name of the kind that was given the queue label. */
    public static final String PARENT_ANNOTATION = Names.KUEUE_PREFIX + "pod-suspending-parent";

    public static final String GROUP_TOTAL_ANNOTATION = Names.KUEUE_PREFIX + "pod-group-total-count";
    public static final String FAST_ADMISSION_ANNOTATION = Names.KUEUE_PREFIX + "pod-group-fast-admission";
    public static final String SERVING_ANNOTATION = Names.KUEUE_PREFIX + "pod-group-serving";
    public static final String RETRIABLE_ANNOTATION = Names.KUEUE_PREFIX + "retriable-in-group";
    public static final String ROLE_ANNOTATION = Names.KUEUE_PREFIX + "role-hash";

    /** The condition of a pod on the hub that is about to be deleted, because its Workload has lost its admission. */
    public static final String TERMINATION_TARGET = "TerminationTarget";
    /** The condition of a hub pod that shows the status of a pod on a worker. Its message is the attempt. */
    public static final String MIRRORED_CONDITION = Names.PREFIX + "Mirrored";

    /** On a worker's pod whose status the hub shows. The agent watches only these pods until they are deleted. */
    public static final String MIRRORED_LABEL = Names.PREFIX + "mirrored";
    /** On the copy of a group's member: the name of the group. */
    public static final String MEMBER_OF_ANNOTATION = Names.PREFIX + "member-of";
    /** On the copy of a group's member: which hub pod it was made from, since a replacement may have the same name. */
    public static final String MEMBER_KEY_ANNOTATION = Names.PREFIX + "member-key";
    /** On a copy: what it was last given of the fields that may change while it runs. */
    public static final String LIVE_ANNOTATION = Names.PREFIX + "live";

    /** On the templates of a set whose requests or nodes have been edited, and so on the pods that are made from then on. */
    public static final String SHAPE_ANNOTATION = Names.PREFIX + "template-shape";

    /** Kueue gives a pod both gates, so a pod that it has left behind has both. */
    static final List<String> GATES = List.of(GATE, Names.KUEUE_PREFIX + "topology");

    /** What a pod may carry besides the settings of any job. */
    public static final List<String> SETTINGS = List.of(
            MANAGED,
            PARENT_ANNOTATION,
            Names.GROUP_NAME,
            GROUP_TOTAL_ANNOTATION,
            FAST_ADMISSION_ANNOTATION,
            SERVING_ANNOTATION,
            RETRIABLE_ANNOTATION,
            ROLE_ANNOTATION,
            SHAPE_ANNOTATION,
            Names.GROUP_INDEX_LABEL,
            Names.GROUP_INDEX_ANNOTATION);

    private PodNames() {}

    /** The group that a pod is a member of. As in Kueue, the annotation wins over the label. */
    public static Optional<String> groupOf(Meta pod) {
        return Stream.of(pod.annotations(), pod.labels())
                .map(settings -> settings.getOrDefault(Names.GROUP_NAME, ""))
                .filter(name -> !name.isEmpty())
                .findFirst();
    }

    /** Whether a label or an annotation is one of Kueue's or Fairlead's. */
    public static boolean isSetting(String key) {
        return key.startsWith(Names.KUEUE_PREFIX) || key.startsWith(Names.PREFIX);
    }

    /** Whether an annotation says how the pods of a pod set lie in the topology. */
    public static boolean isAboutThePodSet(String key) {
        return key.startsWith(Names.KUEUE_PREFIX + "podset-") || key.equals(Names.INDEX_OFFSET_ANNOTATION);
    }
}
