package fairlead.api.kinds;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.Resident;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.node.ObjectNode;

/** Reads a job's anti-affinity, which as a rule selects labels that only its controller will add. */
public final class Residents {
    private static final List<String> JOB_NAME_LABELS = List.of(
            "jobset.sigs.k8s.io/jobset-name",
            "training.kubeflow.org/job-name",
            "volcano.sh/job-name",
            "ray.io/cluster",
            "workload.codeflare.dev/appwrapper");

    private static final List<String> POD_SET_LABELS = List.of(
            "jobset.sigs.k8s.io/replicatedjob-name",
            "training.kubeflow.org/replica-type",
            "volcano.sh/task-spec",
            "ray.io/group");

    private Residents() {}

    /** By pod set. Empty for a job that has no required anti-affinity by host, as most have not. */
    public static Map<String, Resident> of(ObjectKey job, List<Template> templates) {
        Map<String, Resident> residents = new TreeMap<>();
        if (templates.stream()
                .anyMatch(template -> !Resident.parse(job.namespace(), template.pod())
                        .aversions()
                        .isEmpty())) {
            for (Template template : templates) {
                ObjectNode pod = template.pod().deepCopy();
                ObjectNode labels = pod.withObject("/metadata/labels");
                JOB_NAME_LABELS.forEach(key -> labels.putIfAbsent(key, labels.stringNode(job.name())));
                POD_SET_LABELS.forEach(key -> labels.putIfAbsent(key, labels.stringNode(template.name())));
                residents.put(template.name(), Resident.parse(job.namespace(), pod));
            }
        }
        return residents;
    }
}
