package fairlead.bench.scale;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import fairlead.api.Json;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.sandbox.cluster.Etcd;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes copies of waiting jobs and their Workloads straight into etcd, since the API server would take half an hour to
 * queue so many. Each copy has its own name, UIDs and arguments. No manager may be running.
 */
final class EtcdSeeder {
    private static final int KEYS_PER_WRITE = 100;

    /**
     * Matches each unique name or UID, up to the digit that a copy changes. No length changes, so the API server's
     * encoding stays valid.
     */
    private static final Pattern UNIQUE =
            Pattern.compile("run-0|--(?:seed|learning-rate)=..\\d|-\\p{XDigit}{4}-\\p{XDigit}{12}");

    private record Text(String original, List<Integer> digits) {
        Text(String original) {
            this(
                    original,
                    UNIQUE.matcher(original)
                            .results()
                            .map(found -> found.end() - 1)
                            .toList());
        }

        String copy(int number) {
            StringBuilder copy = new StringBuilder(original);
            for (int at : digits) {
                copy.setCharAt(at, Character.forDigit((Character.digit(original.charAt(at), 16) + number) % 16, 16));
            }
            return copy.toString();
        }
    }

    private final Etcd etcd;
    private final Map<String, byte[]> batch = new HashMap<>();

    private EtcdSeeder(Etcd etcd) {
        this.etcd = etcd;
    }

    /** Takes the items of a list of Jobs, and makes up to ten times as many of them. */
    static void multiply(Etcd etcd, JsonNode jobs, int times) throws InterruptedException {
        EtcdSeeder seeder = new EtcdSeeder(etcd);
        for (JsonNode item : jobs) {
            ObjectNode job = (ObjectNode) item;
            job.withObjectProperty("metadata").remove("managedFields");
            seeder.multiply(job, times);
        }
        etcd.put(seeder.batch);
    }

    private void multiply(ObjectNode job, int times) throws InterruptedException {
        HubJob original = parse(job);
        Text json = new Text(job.toString());
        Text storedJob = new Text(new String(etcd.get(jobPath(original.meta())), ISO_8859_1));
        Text storedWorkload = new Text(new String(etcd.get(workloadPath(original.meta())), ISO_8859_1));
        for (int number = 1; number < times; number++) {
            HubJob copy = parse((ObjectNode) Json.MAPPER.readTree(json.copy(number)));
            String misnamed = new Text(workloadKey(original.meta()).name()).copy(number);
            String workload = storedWorkload
                    .copy(number)
                    .replace(misnamed, workloadKey(copy.meta()).name())
                    .replace(original.digest(), copy.digest());
            batch.put(jobPath(copy.meta()), storedJob.copy(number).getBytes(ISO_8859_1));
            batch.put(workloadPath(copy.meta()), workload.getBytes(ISO_8859_1));
        }
        if (batch.size() >= KEYS_PER_WRITE) {
            etcd.put(batch);
            batch.clear();
        }
    }

    private static HubJob parse(ObjectNode job) {
        return HubJob.parse(JobMix.KIND, job, ReferencedObjects.NONE);
    }

    private static ObjectKey workloadKey(Meta job) {
        return HubJob.workloadKey(JobMix.KIND.type(), job.key(), job.uid());
    }

    private static String jobPath(Meta job) {
        return "/registry/jobs/" + job.key();
    }

    private static String workloadPath(Meta job) {
        return "/registry/kueue.x-k8s.io/workloads/" + workloadKey(job);
    }
}
