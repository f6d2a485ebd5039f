package fairlead.cli.client;

import fairlead.api.InvalidInputException;
import fairlead.api.kube.Secrets;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.login.ExecCredential;
import fairlead.runtime.login.ExecLogin;
import io.fabric8.kubernetes.client.Config;
import java.time.Instant;

/** The credentials that a kubeconfig's plugin gives, for as long as one command runs. */
final class PluginCredentials {
    private final ExecLogin plugin;
    private ExecCredential credential;

    /** Runs the plugin. */
    PluginCredentials(ExecLogin plugin) {
        this.plugin = plugin;
        this.credential = run(plugin);
    }

    void applyTo(Config config) {
        if (!credential.keyPem().isEmpty()) {
            config.setClientCertData(Secrets.encode(credential.certificatePem()));
            config.setClientKeyData(Secrets.encode(credential.keyPem()));
        }
        if (!credential.token().isEmpty()) {
            config.setOauthTokenProvider(this::token);
        }
    }

    /** Runs the plugin again when its token expires, since a drain or a dashboard can outlast a token. */
    private synchronized String token() {
        Instant soon = Instant.now().plus(CliLimits.TOKEN_RENEWAL);
        if (credential.expires().filter(soon::isAfter).isPresent()) {
            credential = run(plugin);
        }
        return credential.token();
    }

    private static ExecCredential run(ExecLogin plugin) {
        try {
            return plugin.run();
        } catch (InvalidInputException e) {
            throw CommandException.of(e);
        }
    }
}
