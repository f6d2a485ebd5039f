package fairlead.manager;

import fairlead.agent.io.Address;
import fairlead.agent.io.Kube;
import fairlead.agent.io.LeaseLock;
import fairlead.api.Text;
import fairlead.api.inspect.Route;
import fairlead.manager.apiserver.ApiServer;
import fairlead.manager.apiserver.ApiServices;
import fairlead.manager.apiserver.Call;
import fairlead.manager.apiserver.Gate;
import fairlead.manager.apiserver.Registrar;
import fairlead.manager.apiserver.Registrar.Outcome;
import fairlead.manager.apiserver.Relay;
import fairlead.manager.tls.Serving;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the aggregated API, and keeps it registered while this manager leads. No trouble here stops dispatching. */
final class AggregatedApi {
    private static final Logger LOG = LoggerFactory.getLogger(AggregatedApi.class);
    private static final Duration FRONT_PROXY_CHECK = Duration.ofSeconds(10);
    private static final Duration RECHECK = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Vertx vertx;
    private final Kube hub;
    private final ApiServices objects;
    private final Optional<Address> ownAddress;
    private final Supplier<Serving> serving;
    private final Gate gate;
    private boolean wasUnavailable;
    private String said = "";

    private AggregatedApi(Vertx vertx, Kube hub, Settings settings, Supplier<Serving> serving) {
        this.vertx = vertx;
        this.hub = hub;
        this.objects = settings.apiServices();
        this.ownAddress = settings.aggregatedApi();
        this.serving = serving;
        this.gate = new Gate(hub::send);
    }

    /** With a client of its own, so that users' calls never take the connection that a renewal of the Lease needs. */
    static Future<AggregatedApi> open(Vertx vertx, Settings settings, Supplier<Serving> serving) {
        return Kube.connect(vertx, settings.hub()).compose(hub -> {
            AggregatedApi api = new AggregatedApi(vertx, hub, settings, serving);
            return api.ownAddress.isEmpty()
                    ? Future.succeededFuture(api)
                    : api.followFrontProxy().map(api);
        });
    }

    /** For what a call needs to ask the hub. */
    Kube hub() {
        return hub;
    }

    /** Empty if the API is switched off. */
    Optional<Handler<HttpServerRequest>> server(Function<Route, Optional<Call.Handler>> handlers) {
        Registrar registered = new Registrar(objects, hub::send);
        return ownAddress.map(on ->
                new ApiServer(vertx, gate, new Relay(vertx, objects.host(), serving, registered::leader), handlers));
    }

    void lead(LeaseLock lease, long epoch) {
        Registrar registrar = new Registrar(objects, lease::send);
        ownAddress.ifPresentOrElse(address -> keep(registrar, address, epoch), () -> withdraw(registrar));
    }

    private Future<Void> followFrontProxy() {
        return gate.refresh()
                .onComplete(done -> vertx.setTimer(FRONT_PROXY_CHECK.toMillis(), id -> followFrontProxy()));
    }

    private void keep(Registrar registrar, Address address, long epoch) {
        registrar
                .register(gate, serving.get(), address, epoch)
                .onSuccess(this::report)
                .onFailure(this::reportDelay)
                .onComplete(done -> vertx.setTimer(
                        (done.succeeded() ? RECHECK : RETRY).toMillis(), id -> keep(registrar, address, epoch)));
    }

    private void withdraw(Registrar registrar) {
        registrar
                .withdraw()
                .onSuccess(gone -> LOG.info("The aggregated API is switched off"))
                .onFailure(this::reportDelay)
                .onFailure(failure -> vertx.setTimer(RECHECK.toMillis(), id -> withdraw(registrar)));
    }

    private void report(Outcome outcome) {
        Optional<String> unavailable =
                outcome instanceof Outcome.Registered registered ? registered.unavailable() : Optional.empty();
        if (outcome instanceof Outcome.NotServed refused) {
            warn("Jobs are dispatched, but logs, explanations and pending workloads are not served. " + refused.why());
        } else if (unavailable.isPresent() && wasUnavailable) {
            // Only the second time: the first may still be about a predecessor.
            warn(("The hub cannot reach the aggregated API, and deletes no namespace until it can: %s."
                            + " Check --webhook-url, or pass --aggregated-api=false.")
                    .formatted(unavailable.get()));
        } else if (isNews("registered")) {
            LOG.info("Serving the aggregated API as {}", objects.host());
        }
        wasUnavailable = unavailable.isPresent();
    }

    private void reportDelay(Throwable failure) {
        if (isNews("delayed")) {
            LOG.info("The APIServices are not up to date yet: {}", Text.cause(failure));
        }
    }

    private void warn(String warning) {
        if (isNews(warning)) {
            LOG.warn("{}", warning);
        }
    }

    private boolean isNews(String state) {
        boolean news = !state.equals(said);
        said = state;
        return news;
    }
}
