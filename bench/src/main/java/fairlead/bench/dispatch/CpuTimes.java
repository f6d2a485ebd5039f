package fairlead.bench.dispatch;

import fairlead.sandbox.host.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Processor time in milliseconds, by who spent it. A cluster is its API server and etcd. */
record CpuTimes(double dispatcher, double hub, double workers, double harness) {
    static CpuTimes soFar(Testbed testbed, List<ServerProcess> dispatcher) {
        return new CpuTimes(
                millis(dispatcher.stream()),
                millis(testbed.hub().servers().stream()),
                millis(testbed.workers().stream().flatMap(worker -> worker.servers().stream())),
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

    private static double millis(Stream<ServerProcess> servers) {
        return servers.mapToLong(server -> server.cpuTime().toMillis()).sum();
    }
}
