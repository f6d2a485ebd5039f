package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.TestJob.job;

import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.harness.Exclusive;
import fairlead.sandbox.host.Disk;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An API server stores objects that exceed a JSON parser's default limits. One such object must not fail the lists that
 * hold it.
 */
@Exclusive
@Tag("slow")
class UndecodableIT extends Scenario {
    private static final Map<String, String> POD_SPECS = Map.of(
            "wrong-types", "{\"containers\": 7, \"nodeSelector\": [], \"tolerations\": \"all\"}",
            "bad-quantity", "{\"containers\": [{\"name\": \"a\", \"resources\": {\"requests\": {\"cpu\": \"lots\"}}}]}",
            "deep", nested(450),
            "deeper", nested(3000),
            "long-name", "{\"%s\": 1}".formatted("n".repeat(60_000)));

    @Test
    void workloadsThatCannotBeDecodedStopNeitherAWatchNorTheListOfANewLeader(@TempDir Path folder) {
        tenant.open();
        Tenant neighbour = new Tenant(fleet);
        neighbour.open();
        afterwards(neighbour::close);
        afterwards(() -> neighbour.kubectl("delete", "workloads", "--all"));
        POD_SPECS.forEach((name, podSpec) -> neighbour.kubectl(
                "create",
                "--validate=false",
                "--filename=" + Disk.write(folder.resolve(name + ".json"), """
                {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "Workload",
                 "metadata": {"name": "%s"},
                 "spec": {"queueName": "batch", "podSets": [{"name": "main", "count": 1, "template": {"spec": %s}}]}}
                """.formatted(name, podSpec))));

        tenant.submit(job("watched").brief()).awaitEnd("Complete");

        fleet.manager().kill();
        fleet.manager().start();
        fleet.manager().awaitReady();
        tenant.submit(job("listed").brief()).awaitEnd("Complete");
    }

    private static String nested(int levels) {
        return "{\"a\":".repeat(levels) + "1" + "}".repeat(levels);
    }
}
