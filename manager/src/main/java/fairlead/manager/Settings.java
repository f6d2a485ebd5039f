package fairlead.manager;

import fairlead.agent.io.Address;
import fairlead.manager.config.Configuration;
import io.fabric8.kubernetes.client.Config;
import java.net.URI;

/** The manager's flags and configuration, checked and with defaults filled in. */
record Settings(
        Config hub,
        String namespace,
        Address webhookListen,
        URI webhookUrl,
        Address agentListen,
        URI agentUrl,
        Address healthListen,
        Configuration configuration) {}
