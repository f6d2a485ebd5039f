package fairlead.bench.scale;

import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.PodSet;
import java.util.Random;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A seeded stream of Jobs from teams that submit at different rates: CPU jobs and arrays, jobs on a part of a GPU node
 * or all of it, and gangs. Some select a GPU model, a region or a rack, or have pod anti-affinity. Each job has unique
 * arguments.
 */
public final class JobMix {
    public static final JobKind KIND = JobKinds.BUILT_IN.named("batch/job").orElseThrow();

    private record Size(int pods, int cpus, int gibibytes, int gpus) {}

    private final Random random;
    private int made;

    public JobMix(long seed) {
        random = new Random(seed);
    }

    public ObjectNode next() {
        String team = Tenants.team(Math.min(random.nextInt(Tenants.TEAMS), random.nextInt(2 * Tenants.TEAMS)));
        String name = "run-%06d".formatted(made++);
        Size size = size();
        ObjectNode job = KIND.type().newObject(new ObjectKey(team, name));
        job.withObject("/metadata/labels")
                .put(Names.QUEUE_LABEL, Tenants.LOCAL_QUEUE)
                .put(Names.PRIORITY_CLASS_LABEL, percent(5) ? "high" : percent(25) ? "low" : "normal");
        if (percent(5)) {
            job.withObject("/metadata/annotations")
                    .put(
                            Names.REQUIRED_CLUSTERS_ANNOTATION,
                            SimulatedCluster.REGION_LABEL + "=region-" + random.nextInt(SimulatedCluster.REGIONS));
        }
        ObjectNode template = job.putObject("spec")
                .put("parallelism", size.pods())
                .put("completions", size.pods())
                .putObject("template");
        template.withObject("/metadata/labels").put("app", team + "-training").put("run", name);
        ObjectNode pod = template.putObject("spec").put("restartPolicy", "Never");
        describe(pod.putArray("containers").addObject(), team, name, size);
        pod.putArray("volumes")
                .addObject()
                .put("name", "data")
                .putObject("persistentVolumeClaim")
                .put("claimName", team + "-data");
        if (size.gpus() > 0) {
            pod.putArray("tolerations").addObject().put("key", NodeType.GPU).put("operator", "Exists");
            if (percent(40)) {
                pod.putObject("nodeSelector")
                        .put(NodeType.LABEL, (random.nextBoolean() ? NodeType.A100 : NodeType.H100).flavor());
            }
        }
        if (size.pods() > 1 && size.gpus() > 0 && percent(50)) {
            template.withObject("/metadata/annotations")
                    .put(
                            random.nextBoolean()
                                    ? Names.REQUIRED_TOPOLOGY_ANNOTATION
                                    : Names.PREFERRED_TOPOLOGY_ANNOTATION,
                            SimulatedCluster.RACK_LABEL);
        } else if (size.pods() > 1 && size.gpus() == 0 && percent(10)) {
            pod.withArray("/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                    .addObject()
                    .put("topologyKey", InterPodRules.HOSTNAME)
                    .withObject("/labelSelector/matchLabels")
                    .put("run", name);
        }
        return job;
    }

    /** The pod set of a Job from this mix, or of its copy. */
    public static PodSet podsOf(ObjectNode job) {
        JsonNode template = job.at("/spec/template");
        InterPodRules resident = InterPodRules.parse(ObjectKey.of(job).namespace(), template);
        return PodSet.parse("main", job.at("/spec/parallelism").asInt(1), template)
                .withInterPod(resident.aversions().isEmpty() ? InterPodRules.NONE : resident);
    }

    private Size size() {
        int roll = random.nextInt(100);
        if (roll < 35) {
            int cpus = oneOf(4, 8, 16, 32);
            return new Size(roll < 27 ? 1 : oneOf(2, 4, 8), cpus, cpus * oneOf(2, 4), 0);
        }
        int gpus = roll < 70 ? 1 : roll < 85 ? oneOf(2, 4) : 8;
        return new Size(roll < 93 ? 1 : oneOf(2, 2, 4, 4, 8, 16), gpus * oneOf(8, 12), gpus * 48, gpus);
    }

    private void describe(ObjectNode container, String team, String name, Size size) {
        container
                .put("name", "main")
                .put("image", "registry.example.com/%s/trainer:1.%d".formatted(team, random.nextInt(8)));
        container.putArray("command").add("python").add("-m").add("trainer.main");
        container
                .putArray("args")
                .add("--seed=" + random.nextInt())
                .add("--learning-rate=" + random.nextDouble())
                .add("--output=/data/runs/%s/%s".formatted(team, name));
        ArrayNode env = container.putArray("env");
        env.addObject().put("name", "RUN_ID").put("value", new UUID(random.nextLong(), random.nextLong()).toString());
        env.addObject().put("name", "PROJECT").put("value", team);
        env.addObject().put("name", "LOG_LEVEL").put("value", "info");
        container.putArray("volumeMounts").addObject().put("name", "data").put("mountPath", "/data");
        container.withObject("/resources/requests").put("cpu", "" + size.cpus()).put("memory", size.gibibytes() + "Gi");
        if (size.gpus() > 0) {
            container.withObject("/resources/limits").put(NodeType.GPU, "" + size.gpus());
        }
    }

    private boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    private int oneOf(int... values) {
        return values[random.nextInt(values.length)];
    }
}
