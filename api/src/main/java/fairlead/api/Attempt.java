package fairlead.api;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** One run of a Workload on one worker. The number is one more than the Workload's evictions. */
public record Attempt(String workloadUid, int number) {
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
