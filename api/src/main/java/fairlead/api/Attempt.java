package fairlead.api;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One run of a Workload on one worker. The number is one more than the Workload's evictions. */
public record Attempt(String workloadUid, int number) {
    /** Marks the pods that a worker's Kueue has admitted for a MultiKueue hub. */
    public static final String KUEUE_WORKER_POD_LABEL = Names.KUEUE_PREFIX + "multikueue-worker-workload-pod";

    /** On a pod that Kueue has admitted: the name of its Workload, which is the same on hub and worker. */
    public static final String KUEUE_WORKLOAD_ANNOTATION = Names.KUEUE_PREFIX + "workload";

    private static final String INHERITED = "kueue-";
    private static final String KUEUE_PARENT_ANNOTATION = Names.KUEUE_PREFIX + "pod-suspending-parent";
    private static final Pattern NUMBER = Pattern.compile("[1-9][0-9]{0,8}");

    public Attempt {
        Objects.requireNonNull(workloadUid, "workloadUid");
    }

    /** The attempt that an object on a worker belongs to, if it belongs to this hub at all. */
    public static Optional<Attempt> of(Map<String, String> labels, String origin) {
        String uid = labels.get(Names.WORKLOAD_UID_LABEL);
        String number = labels.getOrDefault(Names.ATTEMPT_LABEL, "");
        if (uid == null
                || !origin.equals(labels.get(Names.ORIGIN_LABEL))
                || !NUMBER.matcher(number).matches()) {
            return Optional.empty();
        }
        return Optional.of(new Attempt(uid, Integer.parseInt(number)));
    }

    /**
     * The attempt that Kueue started under this Workload, and that Fairlead has inherited. A running job's pod template
     * cannot be given the attempt's labels, so the attempt is named after what Kueue wrote there. Any process can then
     * tell its pods, also those that are made later and those that outlast the job.
     */
    public static Attempt inherited(String namespace, String workload) {
        return new Attempt(
                INHERITED + Digests.sha256(namespace + "/" + workload).substring(0, 30), 1);
    }

    /**
     * The attempt that a pod or a pod template with this metadata belongs to, if Kueue admitted it. That does not make
     * it this hub's: only a copy's labels or an order of the manager do.
     */
    public static Optional<Attempt> inheritedBy(String namespace, JsonNode metadata) {
        String workload = Json.text(metadata.path("annotations").path(KUEUE_WORKLOAD_ANNOTATION));
        Map<String, String> labels = Json.strings(metadata.path("labels"));
        // A pod that is a copy itself has been given the attempt's labels.
        return Optional.of(workload)
                .filter(name -> !name.isEmpty())
                .map(name -> inherited(namespace, name))
                .filter(attempt -> !labels.containsKey(Names.WORKLOAD_UID_LABEL)
                        || labels.entrySet().containsAll(attempt.labels().entrySet()));
    }

    /** As {@link #of} for a pod or a pod template on a worker, or else the attempt that MultiKueue started it for. */
    public static Optional<Attempt> ofPod(String namespace, JsonNode metadata, String origin) {
        JsonNode labels = metadata.path("labels");
        if (labels.has(Names.WORKLOAD_UID_LABEL)) {
            return of(Json.strings(labels), origin);
        }
        return ofStatefulSet(namespace, metadata)
                .or(() -> labels.has(KUEUE_WORKER_POD_LABEL) ? inheritedBy(namespace, metadata) : Optional.empty());
    }

    /**
     * Kueue marks a StatefulSet's pods one by one, and during a rollout it starts some without the marks of admission. But
     * it first puts each in a group that has the Workload's name.
     */
    private static Optional<Attempt> ofStatefulSet(String namespace, JsonNode metadata) {
        if (!Json.text(metadata.path("annotations").path(KUEUE_PARENT_ANNOTATION))
                .equals("statefulset")) {
            return Optional.empty();
        }
        return Stream.of("annotations", "labels")
                .map(field -> Json.text(metadata.path(field).path(Names.GROUP_NAME)))
                .filter(group -> !group.isEmpty())
                .findFirst()
                .map(group -> inherited(namespace, group));
    }

    /** Whether this is the {@link #id} of an attempt that Kueue started. */
    public static boolean isInheritedId(String id) {
        return id.startsWith(INHERITED) && id.endsWith("/1");
    }

    /** The pod set of an attempt's pod with these labels; empty if they do not say. */
    public static String podSetOf(Map<String, String> labels) {
        return labels.getOrDefault(Names.POD_SET_LABEL, labels.getOrDefault(Names.KUEUE_POD_SET_LABEL, ""));
    }

    /** Starts the message of a Workload's condition Adopted, which ends with the UID that its attempts go by. */
    public static String adoptionPrefix(String workloadUid) {
        return "Workload " + workloadUid + " continues Workload ";
    }

    /** Whether Kueue started it, so that its pods lack its labels. */
    @JsonIgnore
    public boolean isInherited() {
        return number == 1 && workloadUid.startsWith(INHERITED);
    }

    /** The labels of an attempt on the hub itself. */
    public Map<String, String> labels() {
        return new TreeMap<>(
                Map.of(Names.WORKLOAD_UID_LABEL, workloadUid, Names.ATTEMPT_LABEL, Integer.toString(number)));
    }

    /** The labels of an attempt on a worker. */
    public Map<String, String> labels(String origin) {
        Map<String, String> labels = labels();
        labels.put(Names.ORIGIN_LABEL, origin);
        return labels;
    }

    public String id() {
        return workloadUid + "/" + number;
    }
}
