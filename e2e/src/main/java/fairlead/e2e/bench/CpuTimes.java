package fairlead.e2e.bench;

import fairlead.e2e.host.Server;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Processor time in milliseconds, by who spent it. A cluster is its API server and etcd. */
record CpuTimes(double dispatcher, double hub, double workers, double harness) {
    static CpuTimes soFar(Rig rig, List<Server> dispatcher) {
        return new CpuTimes(
                millis(dispatcher.stream()),
                millis(rig.hub().servers().stream()),
                millis(rig.workers().stream().flatMap(worker -> worker.servers().stream())),
                ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toMillis());
    }

    CpuTimes perJobSince(CpuTimes start, int jobs) {
        return new CpuTimes(
                (dispatcher - start.dispatcher) / jobs,
                (hub - start.hub) / jobs,
                (workers - start.workers) / jobs,
                (harness - start.harness) / jobs);
    }

    private static double millis(Stream<Server> servers) {
        return servers.mapToLong(server -> server.cpuTime().toMillis()).sum();
    }
}
