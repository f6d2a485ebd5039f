package fairlead.manager.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.HubToken;
import fairlead.manager.core.workers.Probe;
import fairlead.runtime.kube.ApiException;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Renews the token that join stored, and writes each new token back for the next leader. The first renewal is made at
 * once, so that a missing right shows while the token still has its whole life ahead.
 */
final class TokenLogin implements Login {
    private static final ApiPath TOKEN_REQUESTS =
            ApiPath.of(ResourceType.SERVICE_ACCOUNT, HubToken.ACCOUNT).sub("token");

    private final Vertx vertx;
    private final Function<Request, Future<Reply>> hub;
    private final Listener listener;
    private final RefreshLoop loop;
    private KubeconfigSource.Renewable stored;

    /** Newer than the stored token until the watch shows the write, and for as long as the hub refuses that. */
    private HubToken inUse;

    private @Nullable KubeClient client;
    private boolean closed;

    TokenLogin(
            Vertx vertx, KubeconfigSource.Renewable source, Function<Request, Future<Reply>> hub, Listener listener) {
        this.vertx = vertx;
        this.hub = hub;
        this.listener = listener;
        this.stored = source;
        this.inUse = source.token();
        this.loop = new RefreshLoop(vertx, this::renew);
    }

    @Override
    public Future<Config> open() {
        byte[] kubeconfig = stored.kubeconfig().getBytes(UTF_8);
        return vertx.executeBlocking(() -> SafeKubeconfig.read(kubeconfig), false);
    }

    @Override
    public void keepFresh(KubeClient connected) {
        client = connected;
        use(inUse);
        connected.onUnauthorized(loop::rejected);
        loop.start();
    }

    @Override
    public boolean follow(KubeconfigSource changed) {
        if (!(changed instanceof KubeconfigSource.Renewable next) || !stored.isSameLogin(next)) {
            return false;
        }
        boolean isFromOutside =
                !next.token().equals(stored.token()) && !next.token().equals(inUse);
        stored = next;
        if (isFromOutside && next.token().issued().isBefore(inUse.issued())) {
            // A backup has been applied. Its token may have expired, so the one in use gets a successor that replaces
            // it.
            loop.within(Duration.ZERO);
        } else if (isFromOutside) {
            use(next.token());
            loop.within(loop.isFailing() ? Duration.ZERO : RefreshTimes.of(next.token()));
        }
        return true;
    }

    @Override
    public void close() {
        closed = true;
        loop.stop();
    }

    private void use(HubToken token) {
        inUse = token;
        if (client != null) {
            client.useToken(token.text());
        }
    }

    private Future<Duration> renew() {
        KubeconfigSource.Renewable seen = stored;
        Optional<Duration> lifetime =
                HubToken.parseLifetime(seen.secret().annotations().getOrDefault(Names.TOKEN_SECONDS_ANNOTATION, ""));
        if (lifetime.isEmpty()) {
            return fail(RenewalResults.badLifetime(seen.token()));
        }
        ObjectNode request = HubToken.request(inUse.bindingUid(), lifetime.get());
        return Objects.requireNonNull(client)
                .write("POST", TOKEN_REQUESTS, KubeClient.JSON, request)
                .map(answer -> HubToken.granted(answer)
                        .orElseThrow(() -> new IllegalStateException("its answer holds no token of that account")))
                .compose(granted -> store(seen, granted), failure -> {
                    int code = failure instanceof ApiException refusal ? refusal.code() : 0;
                    return fail(RenewalResults.notGranted(inUse, code, Text.cause(failure), Instant.now()));
                });
    }

    /** The patch applies only to the version that was seen, so it overwrites nothing that somebody has stored since. */
    private Future<Duration> store(KubeconfigSource.Renewable seen, HubToken granted) {
        if (closed) {
            return Future.failedFuture("the link was closed");
        }
        use(granted);
        ObjectNode patch = Json.object();
        patch.putObject("data").put(KubeconfigSecrets.KEY, Secrets.encode(seen.withToken(granted.text())));
        return hub.apply(Request.patch(ResourceType.SECRET, seen.secret(), patch))
                .compose(reply -> {
                    if (reply instanceof Reply.Ok) {
                        listener.refreshed(new Probe.Result(true, RenewalResults.renewed(granted)));
                        return Future.succeededFuture(RefreshTimes.of(granted));
                    }
                    // A lost race is no fault: the watch brings the other write before the next try.
                    return reply.isAppliedOrStale()
                            ? Future.failedFuture(reply.error())
                            : fail(RenewalResults.notStored(seen.token(), reply));
                });
    }

    private Future<Duration> fail(Problem why) {
        listener.refreshed(new Probe.Result(false, why));
        return Future.failedFuture(new Problem.Failure(why));
    }
}
