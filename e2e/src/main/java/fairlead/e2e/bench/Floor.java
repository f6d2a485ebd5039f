package fairlead.e2e.bench;

import fairlead.e2e.host.Disk;
import fairlead.e2e.host.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What any dispatcher must cost: a {@link Relay}, in a process of its own. */
final class Floor implements Contender {
    @Override
    public String name() {
        return "Floor";
    }

    @Override
    public List<Server> start(Rig rig) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Relay.class.getName()));
        rig.clusters()
                .forEach(cluster -> command.add(rig.newAccount(cluster, "relay").toString()));
        Server relay =
                rig.workspace().processes().start("relay", rig.workspace().logs(), command, Map.of());
        relay.await("the relay to be ready", () -> Disk.read(relay.log()).contains(Relay.READY));
        return List.of(relay);
    }
}
