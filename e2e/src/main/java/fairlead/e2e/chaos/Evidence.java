package fairlead.e2e.chaos;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.AuditLog.Write;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.host.Disk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * What a run left behind, as the API servers and the logs show it.
 *
 * @param steady the jobs that nobody disturbed
 * @param complete the jobs that the hub has shown as Complete
 * @param progress what the Indexed Jobs on the workers have shown
 * @param leftovers the Jobs and pods that are still on a worker
 * @param cpuQuota what the ClusterQueue allows
 * @param quota each figure of use on the hub, as a quantity
 * @param logEntries of the managers and agents, each with its stack trace
 */
record Evidence(
        List<String> submitted,
        Set<String> steady,
        Set<String> complete,
        List<PodLifetime> pods,
        List<ProgressWrite> progress,
        List<String> leftovers,
        int cpuQuota,
        Map<String, String> quota,
        List<Write> hubWrites,
        List<String> logEntries) {
    private static final Pattern BEFORE_TIMESTAMP = Pattern.compile("\n(?=\\d{4}-)");

    static Evidence gather(Sandbox sandbox, Users users, int cpuQuota) {
        List<PodLifetime> pods = new ArrayList<>();
        List<ProgressWrite> progress = new ArrayList<>();
        List<String> leftovers = new ArrayList<>();
        List<FairleadProcess> programs = new ArrayList<>(sandbox.managers());
        for (Fleet.Worker each : sandbox.workers()) {
            SandboxWorker worker = sandbox.worker(each.name());
            for (String path : List.of("/apis/batch/v1/jobs", "/api/v1/pods")) {
                Users.read(worker, path)
                        .path("items")
                        .forEach(item -> leftovers.add(
                                "%s: %s/%s".formatted(worker.name(), path, Json.text(item.at("/metadata/name")))));
            }
            List<Write> writes = worker.controlPlane().audit().writes();
            pods.addAll(PodLifetime.in(worker.name(), writes));
            progress.addAll(ProgressWrite.in(writes));
            if (worker.spec().hasAgent()) {
                programs.add(worker.agent());
            }
        }
        List<String> logEntries = programs.stream()
                .flatMap(program -> BEFORE_TIMESTAMP.splitAsStream(Disk.read(program.log())))
                .toList();
        return new Evidence(
                users.submitted(),
                users.steady(),
                users.complete(),
                pods,
                progress,
                leftovers,
                cpuQuota,
                quota(sandbox),
                sandbox.hub().audit().writes(),
                logEntries);
    }

    private static Map<String, String> quota(Sandbox sandbox) {
        JsonNode queue = Users.read(sandbox.hub(), Users.KUEUE + "/clusterqueues/" + Users.CLUSTER_QUEUE)
                .path("status");
        Map<String, String> figures = new TreeMap<>();
        for (String field : List.of(
                "/reservingWorkloads",
                "/admittedWorkloads",
                "/flavorsReservation/0/resources/0/total",
                "/flavorsUsage/0/resources/0/total")) {
            figures.put("the ClusterQueue's " + field, Json.text(queue.at(field)));
        }
        long open = Users.read(sandbox.hub(), Users.WORKLOADS)
                .path("items")
                .valueStream()
                .filter(workload -> !Conditions.of(workload.path("status")).isTrue("Finished")
                        || !workload.at("/metadata/finalizers").isEmpty())
                .count();
        figures.put("Workloads unfinished or with a finalizer", Long.toString(open));
        return figures;
    }
}
