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
    /** The keys of the labels in which a controller puts the name of the job and the name of the pod set. */
    private record NameLabels(String job, String podSet) {}

    private static final NameLabels JOB_SET =
            new NameLabels("jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/replicatedjob-name");

    /** By API group. A batch Job has these labels in its template already. */
    private static final Map<String, NameLabels> NAME_LABELS = Map.of(
            "jobset.x-k8s.io", JOB_SET,
            "trainer.kubeflow.org", JOB_SET,
            "kubeflow.org", new NameLabels("training.kubeflow.org/job-name", "training.kubeflow.org/replica-type"),
            "batch.volcano.sh", new NameLabels("volcano.sh/job-name", "volcano.sh/task-spec"),
            "ray.io", new NameLabels("ray.io/cluster", "ray.io/group"),
            "workload.codeflare.dev", new NameLabels("workload.codeflare.dev/appwrapper", Names.POD_SET_LABEL));

    private JobAntiAffinity() {}

    /** By pod set. Empty for the usual job, which has no required anti-affinity by hostname. */
    public static Map<String, AntiAffinityInfo> of(JobKind kind, ObjectKey job, List<PodSetTemplate> templates) {
        Map<String, AntiAffinityInfo> byPodSet = new TreeMap<>();
        if (templates.stream()
                .anyMatch(template -> !AntiAffinityInfo.parse(job.namespace(), template.pod())
                        .aversions()
                        .isEmpty())) {
            for (PodSetTemplate template : templates) {
                ObjectNode pod = template.pod().deepCopy();
                ObjectNode labels = pod.withObject("/metadata/labels");
                NameLabels keys = NAME_LABELS.get(kind.type().group());
                if (keys != null) {
                    labels.putIfAbsent(keys.job(), labels.stringNode(job.name()));
                    labels.putIfAbsent(keys.podSet(), labels.stringNode(template.name()));
                }
                byPodSet.put(template.name(), AntiAffinityInfo.parse(job.namespace(), pod));
            }
        }
        return byPodSet;
    }
}
