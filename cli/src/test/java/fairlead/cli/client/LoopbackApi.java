package fairlead.cli.client;

import io.fabric8.kubernetes.client.Config;
import java.time.Duration;

/** For tests in other packages: the hub as a command gets it, at a port where the test itself listens. */
public final class LoopbackApi {
    private LoopbackApi() {}

    public static ClusterClient at(int port, Duration watchSilence) {
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + port + "/");
        return new ClusterClient(Target.HUB, config, Duration.ofSeconds(30), Duration.ZERO, watchSilence);
    }
}
