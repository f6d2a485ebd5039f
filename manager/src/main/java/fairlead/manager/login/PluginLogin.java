package fairlead.manager.login;

import static java.util.concurrent.TimeUnit.SECONDS;

import fairlead.api.InvalidInputException;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.manager.core.workers.Probe;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.login.ExecCredential;
import fairlead.runtime.login.ExecLogin;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs an access provider's plugin for one ClusterProfile, and again before its credentials expire. No request waits
 * for the plugin: while that hangs or fails, the link goes on with the last credentials.
 */
final class PluginLogin implements Login {
    private static final Probe.Result LOGGED_IN =
            new Probe.Result(true, new Problem("Valid", "The worker accepts the plugin's credentials."));

    private record Answer(Config config, Optional<Instant> expires) {}

    private final Vertx vertx;
    private final KubeconfigSource.Profile source;
    private final Listener listener;
    private final RefreshLoop loop;
    private final Promise<Config> first = Promise.promise();

    /** Shared by all logins, and apart from Vert.x's few worker threads, which hanging plugins would use up. */
    private final WorkerExecutor threads;

    private @Nullable KubeClient client;
    private @Nullable String token;
    private Future<?> running = Future.succeededFuture();
    private volatile boolean closed;

    PluginLogin(Vertx vertx, KubeconfigSource.Profile source, Listener listener) {
        this.vertx = vertx;
        this.source = source;
        this.listener = listener;
        this.loop = new RefreshLoop(vertx, this::refresh);
        this.threads = vertx.createSharedWorkerExecutor(
                "login-plugins", Thresholds.MAX_RUNNING_PLUGINS, 2 * Timeouts.LOGIN_PLUGIN.toSeconds(), SECONDS);
    }

    /** The profile is checked first, so that no plugin runs for a server that would be refused. */
    @Override
    public Future<Config> open() {
        return vertx.executeBlocking(() -> SafeKubeconfig.server(source.cluster(), serverSubject()), false)
                .compose(usable -> {
                    loop.start();
                    return first.future();
                });
    }

    @Override
    public void keepFresh(KubeClient connected) {
        client = connected;
        passOnToken();
        connected.onUnauthorized(loop::rejected);
    }

    @Override
    public void close() {
        closed = true;
        loop.stop();
        running.onComplete(over -> threads.close());
    }

    private Future<Duration> refresh() {
        Future<Answer> answer = threads.executeBlocking(this::logIn, false);
        running = answer;
        return answer.onFailure(failure ->
                        listener.refreshed(new Probe.Result(false, new Problem(UNUSABLE, Text.cause(failure)))))
                .map(fresh -> {
                    adopt(fresh.config());
                    return RefreshTimes.ofPlugin(fresh.expires(), Instant.now());
                });
    }

    private Answer logIn() {
        if (closed) {
            throw new IllegalStateException("the link was closed");
        }
        var caller = new ExecLogin.Caller.Server(source.provider().toString(), Timeouts.LOGIN_PLUGIN);
        ExecCredential credential = new ExecLogin(source.provider().exec(), source.cluster(), caller).run();
        String subject = "the answer of " + source.provider();
        credential.expires().filter(Instant.now()::isAfter).ifPresent(end -> {
            throw new InvalidInputException("%s expired at %s. Check the plugin's cache, and the manager's clock."
                    .formatted(subject, Conditions.timestamp(end)));
        });
        Config config = SafeKubeconfig.server(source.cluster(), serverSubject());
        SafeKubeconfig.addCredential(credential, subject, config);
        return new Answer(config, credential.expires());
    }

    private void adopt(Config fresh) {
        token = fresh.getOauthToken();
        listener.refreshed(LOGGED_IN);
        if (first.tryComplete(fresh)) {
            return;
        }
        // A client certificate is shown only when a connection opens.
        if (Objects.equals(fresh.getClientCertData(), first.future().result().getClientCertData())) {
            passOnToken();
        } else {
            listener.needsNewLink();
        }
    }

    private void passOnToken() {
        if (client != null && token != null) {
            client.useToken(token);
        }
    }

    private String serverSubject() {
        return "its entry for " + source.provider();
    }
}
