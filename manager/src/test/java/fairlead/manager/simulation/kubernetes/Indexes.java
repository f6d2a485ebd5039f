package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/** Reads and writes the lists of indexes in a Job's status, such as {@code 0-2,5}. */
public final class Indexes {
    public static final String COMPLETED = "completedIndexes";
    static final String FAILED = "failedIndexes";

    /** On a pod of an Indexed Job. */
    static final String LABEL = "batch.kubernetes.io/job-completion-index";

    private Indexes() {}

    static boolean isIndexed(JsonNode job) {
        return Json.text(job.at("/spec/completionMode")).equals("Indexed");
    }

    /** A list that does not ascend fails the run, as an API server would refuse it. */
    public static SortedSet<Integer> in(JsonNode job, String field) {
        String text = Json.text(job.path("status").path(field));
        SortedSet<Integer> indexes = new TreeSet<>();
        for (String range : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            String[] ends = range.split("-", -1);
            int first = Integer.parseInt(ends[0]);
            int last = Integer.parseInt(ends[ends.length - 1]);
            if ((!indexes.isEmpty() && first <= indexes.last()) || (ends.length > 1 && last <= first)) {
                throw new AssertionError("Invalid %s for Job %s: %s".formatted(field, Kube.uid(job), text));
            }
            for (int index = first; index <= last; index++) {
                indexes.add(index);
            }
        }
        return indexes;
    }

    /** The indexes that will not run again: completed, or failed for good. */
    public static SortedSet<Integer> finished(JsonNode job) {
        SortedSet<Integer> finished = in(job, COMPLETED);
        finished.addAll(in(job, FAILED));
        return finished;
    }

    /** Negative for a pod of a Job that is not Indexed. */
    public static int of(JsonNode pod) {
        String label = Kube.label(pod, LABEL);
        return label.isEmpty() ? -1 : Integer.parseInt(label);
    }

    /** Null for no index, which removes the field in a merge patch. */
    static String format(SortedSet<Integer> indexes) {
        List<String> ranges = new ArrayList<>();
        for (int first : indexes) {
            if (!indexes.contains(first - 1)) {
                int last = first;
                while (indexes.contains(last + 1)) {
                    last++;
                }
                ranges.add(last == first ? "" + first : first + "-" + last);
            }
        }
        return ranges.isEmpty() ? null : String.join(",", ranges);
    }
}
