package fairlead.manager.tls;

import fairlead.api.Text;
import fairlead.manager.limits.Timeouts;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Swaps each new certificate into the running listeners. Open connections go on. Use from one Vert.x context. */
public final class CertificateRotator {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateRotator.class);

    private final Vertx vertx;
    private final ServingCertificate.Source source;
    private final Supplier<Instant> clock;
    private volatile ServingCertificate serving;
    private String lastWarning = "";
    private Instant warnedAt = Instant.EPOCH;

    private CertificateRotator(
            Vertx vertx, ServingCertificate.Source source, Supplier<Instant> clock, ServingCertificate first) {
        this.vertx = vertx;
        this.source = source;
        this.clock = clock;
        this.serving = first;
    }

    /** Fails if there is no usable certificate to start with. */
    public static Future<CertificateRotator> open(
            Vertx vertx, ServingCertificate.Source source, Supplier<Instant> clock) {
        return vertx.executeBlocking(() -> source.at(clock.get()))
                .map(first -> new CertificateRotator(vertx, source, clock, first));
    }

    public ServingCertificate serving() {
        return serving;
    }

    public void measure(MeterRegistry metrics) {
        Map<String, Supplier<Instant>> ends = Map.of("serving", () -> serving.end(), "ca", () -> serving.caEnd());
        ends.forEach((certificate, end) -> Gauge.builder(
                        "fairlead.certificate.expiry.timestamp.seconds",
                        () -> end.get().getEpochSecond())
                .tag("certificate", certificate)
                .description("When the certificate in use expires, in Unix time")
                .register(metrics));
    }

    /** Looks for a new certificate now, and again after each interval. */
    public void rotate(List<TlsListener> listeners, Duration interval) {
        refresh(listeners).onComplete(done -> vertx.setTimer(interval.toMillis(), id -> rotate(listeners, interval)));
    }

    /** If the new certificate is unusable, perhaps because its files are half replaced, the last good one stays. */
    Future<Void> refresh(List<TlsListener> listeners) {
        return vertx.executeBlocking(() -> source.at(clock.get()))
                .compose(next -> next.equals(serving) ? Future.<Void>succeededFuture() : swap(listeners, next))
                .onSuccess(current -> serving.warning(clock.get()).ifPresent(this::warn))
                .onFailure(failure -> warn("Keeping the certificate that expires at %s: %s"
                        .formatted(serving.end(), Text.cause(failure))));
    }

    private Future<Void> swap(List<TlsListener> listeners, ServingCertificate next) {
        return Future.all(listeners.stream()
                        .map(listener -> listener.present(next.identity()))
                        .toList())
                .onSuccess(swapped -> {
                    serving = next;
                    LOG.info("Serving a certificate that expires at {}", next.end());
                })
                .mapEmpty();
    }

    private void warn(String warning) {
        Instant now = clock.get();
        if (!warning.equals(lastWarning) || now.isAfter(warnedAt.plus(Timeouts.REPEAT_EXPIRY_WARNING))) {
            LOG.warn("{}", warning);
            lastWarning = warning;
            warnedAt = now;
        }
    }
}
