package fairlead.api.kinds;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.AntiAffinityInfo;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.node.ObjectNode;

/** Reads a job's pod anti-affinity, which usually selects labels that only the job's controller will add. */
public final class JobAntiAffinity {
    /** The labels in which a controller puts the name of the job, and that of the pod set. */
    private record Marks(String job, String podSet) {}

    private static final Marks JOB_SET =
            new Marks("jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/replicatedjob-name");

    /** By API group. A batch Job has these labels in its template already. */
    private static final Map<String, Marks> MARKS = Map.of(
            "jobset.x-k8s.io", JOB_SET,
            "trainer.kubeflow.org", JOB_SET,
            "kubeflow.org", new Marks("training.kubeflow.org/job-name", "training.kubeflow.org/replica-type"),
            "batch.volcano.sh", new Marks("volcano.sh/job-name", "volcano.sh/task-spec"),
            "ray.io", new Marks("ray.io/cluster", "ray.io/group"),
            "workload.codeflare.dev", new Marks("workload.codeflare.dev/appwrapper", Names.POD_SET_LABEL));

    private JobAntiAffinity() {}

    /** By pod set. Empty for the usual job, which has no required anti-affinity by hostname. */
    public static Map<String, AntiAffinityInfo> of(JobKind kind, ObjectKey job, List<PodSetTemplate> templates) {
        Map<String, AntiAffinityInfo> residents = new TreeMap<>();
        if (templates.stream()
                .anyMatch(template -> !AntiAffinityInfo.parse(job.namespace(), template.pod())
                        .aversions()
                        .isEmpty())) {
            for (PodSetTemplate template : templates) {
                ObjectNode pod = template.pod().deepCopy();
                ObjectNode labels = pod.withObject("/metadata/labels");
                Marks marks = MARKS.get(kind.type().group());
                if (marks != null) {
                    labels.putIfAbsent(marks.job(), labels.stringNode(job.name()));
                    labels.putIfAbsent(marks.podSet(), labels.stringNode(template.name()));
                }
                residents.put(template.name(), AntiAffinityInfo.parse(job.namespace(), pod));
            }
        }
        return residents;
    }
}
