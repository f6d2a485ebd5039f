package fairlead.manager.login;

import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.manager.core.workers.Probe;
import fairlead.runtime.kube.KubeClient;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Base64;
import java.util.function.Function;

/** How one link gets its credentials, and keeps them fresh. Use from one Vert.x context. */
public interface Login {
    /** The reason for a source that gives no credentials. The core never takes such a worker for lost. */
    String UNUSABLE = "BadKubeConfig";

    /** The reason for credentials that the worker does not accept. The same holds for it. */
    String REJECTED = "CredentialsRejected";

    /** The link that a login serves. */
    interface Listener {
        /** What came of the last attempt to get fresh credentials. */
        void refreshed(Probe.Result result);

        /** The fresh credentials cannot be used on the open connections. */
        void needsNewLink();
    }

    /** {@code hub} sends a request to the hub, if this manager still leads. */
    static Login of(Vertx vertx, KubeconfigSource source, Function<Request, Future<Reply>> hub, Listener listener) {
        if (source instanceof KubeconfigSource.Renewable renewable) {
            return new TokenLogin(vertx, renewable, hub, listener);
        }
        if (source instanceof KubeconfigSource.Profile profile) {
            return new PluginLogin(vertx, profile, listener);
        }
        byte[] kubeconfig = Base64.getDecoder().decode(((KubeconfigSource.Fixed) source).base64());
        return () -> vertx.executeBlocking(() -> SafeKubeconfig.read(kubeconfig), false);
    }

    /** The settings to connect with. It fails only where trying again cannot help. */
    Future<Config> open();

    /** Gives this client, which was made from those settings, each new token until the login is closed. */
    default void keepFresh(KubeClient client) {}

    /** Takes over a changed source, and returns true, if the change needs no new link. */
    default boolean follow(KubeconfigSource changed) {
        return false;
    }

    default void close() {}
}
