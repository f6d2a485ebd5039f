package fairlead.e2e.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Names;
import fairlead.api.Yaml;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.kubelet.PodScript;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The jobs of the upgrade test. Each is made from an example of the release, and its pods run until they are ended. */
enum SampleJob {
    PLAIN("job", 1),
    /** Two of its four indexes run at a time. */
    INDEXED("job", 2),
    SUSPENDED("job", 1),
    ENDED("job", 1),
    /** Takes all the quota of the narrow queue, in which {@link #QUEUED} then waits. */
    BLOCKER("job", 1),
    QUEUED("job", 0),
    JOBSET("jobset", 5),
    PYTORCH("pytorchjob", 3),
    JAX("jaxjob", 2),
    MPI("mpijob", 3),
    TRAIN("trainjob", 2),
    RAY("rayjob", 4),
    WRAPPER("appwrapper", 2),
    VOLCANO("volcano-job", 3);

    /** How many pods the job gets once it is submitted. */
    final int firstPods;

    private final String example;

    SampleJob(String example, int firstPods) {
        this.example = example;
        this.firstPods = firstPods;
    }

    /** The job's name, which is also the prefix of its pods' names. */
    String jobName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** How many more pods the job needs after its first pods. */
    int laterPods() {
        return switch (this) {
            case INDEXED -> 2;
            case SUSPENDED, QUEUED -> 1;
            default -> 0;
        };
    }

    ObjectNode manifest(Build release, String namespace) {
        ObjectNode job = runningForever(release, example);
        job.withObject("/metadata").put("name", jobName()).put("namespace", namespace);
        job.withObject("/metadata/labels")
                .put(Names.QUEUE_LABEL, this == BLOCKER || this == QUEUED ? TargetCluster.NARROW : TargetCluster.AMPLE);
        if (this == INDEXED) {
            job.withObject("/spec")
                    .put("completionMode", "Indexed")
                    .put("completions", 4)
                    .put("parallelism", 2);
        } else if (this == WRAPPER) {
            job.at("/spec/components/1/template").withObject("/metadata").put("name", jobName());
        }
        return job;
    }

    static ObjectNode runningForever(Build release, String example) {
        String file = "examples/" + example + ".yaml";
        ObjectNode object = Yaml.read(Disk.read(release.file(file)).getBytes(UTF_8), file);
        runForever(object);
        return object;
    }

    private static void runForever(JsonNode node) {
        if (node.path("spec").has("containers")) {
            node.withObject("/metadata/annotations").put(PodScript.RUN_FOR, PodScript.FOREVER);
        } else {
            node.forEach(SampleJob::runForever);
        }
    }
}
