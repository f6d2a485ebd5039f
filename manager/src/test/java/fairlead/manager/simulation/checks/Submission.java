package fairlead.manager.simulation.checks;

import fairlead.manager.simulation.kubernetes.Kube;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What is known to have happened to one job that a user submitted, wherever it happened. */
public final class Submission {
    /** A label on a job's pod template, and so on its copies and their pods, that names their submission. */
    public static final String LABEL = "sim/submission";

    /** The results of its copies. A copy that fails because it is being deleted has none. */
    final Set<String> results = new TreeSet<>();
    /** The copies that ended before anyone deleted them. Their result must reach the hub. */
    final Set<String> endedCopies = new TreeSet<>();

    /** The copies whose deletion killed a pod before the copy had FailureTarget. */
    final Set<String> killedByDeletion = new TreeSet<>();

    /** Its latest state on the hub, which has a deletion timestamp if it is gone. */
    ObjectNode hubJob;

    int copies;

    final FinishedWork work = new FinishedWork();

    /** The results of abandoned attempts. The hub may still store such a result until it admits a later attempt. */
    final Map<String, String> lostAttemptResults = new TreeMap<>();

    String lastAdmitted = "";

    /** The submission that a job, a copy, a pod or a Workload comes from. Empty for any other object. */
    public static String of(JsonNode object) {
        JsonNode spec = object.path("spec");
        JsonNode template = spec.has("podSets") ? spec.path("podSets").path(0).path("template") : spec.path("template");
        return Kube.label(template.isMissingNode() ? object : template, LABEL);
    }
}
