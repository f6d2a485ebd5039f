package fairlead.sandbox.kubelet;

import fairlead.api.InvalidInputException;
import fairlead.manager.tls.CertificateAuthority;
import fairlead.sandbox.host.Ports;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The port at which an API server asks the kubelet for a container's log. It answers with {@link PodOutput}. */
final class KubeletLogs implements AutoCloseable {
    private static final int LINES_AT_ONCE = 1_000;
    private static final long POLL_MILLIS = 50;

    private final Vertx vertx;
    private final KubernetesClient client;
    private final Function<Pod, Optional<Pod>> latest;
    private final HttpServer server;

    /** {@code latest} gives a pod as the kubelet last saw it, unless it is gone. */
    KubeletLogs(Vertx vertx, KubernetesClient client, Function<Pod, Optional<Pod>> latest) {
        this.vertx = vertx;
        this.client = client;
        this.latest = latest;
        // An API server that is given no CA for its kubelets accepts any certificate.
        var identity = CertificateAuthority.create(Instant.now()).issue(List.of(Ports.LOOPBACK), Instant.now());
        server = vertx.createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(identity.options()))
                .requestHandler(this::answer)
                .listen(0, Ports.LOOPBACK)
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    int port() {
        return server.actualPort();
    }

    @Override
    public void close() {
        server.close();
    }

    private void answer(HttpServerRequest request) {
        String[] path = request.path().split("/", -1);
        if (path.length != 5 || !path[1].equals("containerLogs")) {
            request.response().setStatusCode(404).end("The simulated kubelet serves only logs.");
            return;
        }
        vertx.executeBlocking(
                        () -> client.pods()
                                .inNamespace(path[2])
                                .withName(path[3])
                                .get(),
                        false)
                .onSuccess(pod -> {
                    try {
                        if (pod == null) {
                            request.response().setStatusCode(404).end("The pod does not exist.");
                        } else {
                            new Transfer(request, pod, path[4]).next();
                        }
                    } catch (InvalidInputException refusal) {
                        request.response().setStatusCode(400).end(String.valueOf(refusal.getMessage()));
                    }
                })
                .onFailure(failure -> request.response().setStatusCode(500).end(failure.toString()));
    }

    private static Optional<ContainerStatus> status(Pod pod, String container) {
        return pod.getStatus().getContainerStatuses().stream()
                .filter(status -> status.getName().equals(container))
                .findFirst();
    }

    private final class Transfer {
        private final HttpServerRequest request;
        private final Pod pod;
        private final ContainerStatus status;
        private final PodOutput output;
        private @Nullable Instant end;
        private long position;
        private long bytesLeft;

        Transfer(HttpServerRequest request, Pod pod, String container) {
            this.request = request;
            this.pod = pod;
            status = status(pod, container)
                    .filter(it -> it.getState().getWaiting() == null)
                    .orElseThrow(() -> new InvalidInputException("Container %s has not started.".formatted(container)));
            if (is("previous") && status.getRestartCount() == 0) {
                throw new InvalidInputException("Container %s has no previous run.".formatted(container));
            }
            ContainerState state = status.getState();
            Instant start = Instant.parse(
                    state.getRunning() != null
                            ? state.getRunning().getStartedAt()
                            : state.getTerminated().getStartedAt());
            output = PodOutput.of(pod, container, start);
            Instant now = Instant.now();
            end = is("previous") ? start : endOf(status).orElse(is("follow") ? null : now);
            long printed = output.countAt(end == null ? now : end);
            position = Math.max(
                    number("tailLines").map(tail -> printed - tail).orElse(0L),
                    since(now).map(time -> output.countAt(time.minusNanos(1))).orElse(0L));
            bytesLeft = number("limitBytes").orElse(Long.MAX_VALUE);
            request.response().setChunked(true).writeHead();
        }

        /**
         * Each batch of lines waits until the previous batch is written, as a real kubelet waits for a slow API server.
         */
        void next() {
            if (request.response().closed()) {
                return;
            }
            end = end == null ? noticeEnd() : end;
            long until = Math.min(output.countAt(end == null ? Instant.now() : end), position + LINES_AT_ONCE);
            if (position < until && bytesLeft > 0) {
                StringBuilder lines = new StringBuilder();
                for (; position < until; position++) {
                    lines.append(is("timestamps") ? output.timeOf(position) + " " : "")
                            .append(output.line(position))
                            .append('\n');
                }
                Buffer batch = Buffer.buffer(lines.toString());
                int length = (int) Math.min(batch.length(), bytesLeft);
                bytesLeft -= length;
                request.response()
                        .write(batch.slice(0, length))
                        .onSuccess(written -> vertx.runOnContext(turn -> next()));
            } else if (end == null && bytesLeft > 0) {
                vertx.setTimer(POLL_MILLIS, id -> next());
            } else {
                request.response().end();
            }
        }

        private @Nullable Instant noticeEnd() {
            Pod seen = latest.apply(pod).orElse(null);
            if (seen == null) {
                return Instant.now();
            }
            return status(seen, status.getName())
                    .flatMap(now ->
                            now.getRestartCount() > status.getRestartCount() ? Optional.of(Instant.now()) : endOf(now))
                    .orElse(null);
        }

        private static Optional<Instant> endOf(ContainerStatus status) {
            return Optional.ofNullable(status.getState().getTerminated())
                    .map(ended -> Instant.parse(ended.getFinishedAt()));
        }

        private Optional<Instant> since(Instant now) {
            return number("sinceSeconds")
                    .map(now::minusSeconds)
                    .or(() -> Optional.ofNullable(request.getParam("sinceTime"))
                            .map(time -> OffsetDateTime.parse(time).toInstant()));
        }

        private boolean is(String flag) {
            return "true".equals(request.getParam(flag));
        }

        private Optional<Long> number(String name) {
            return Optional.ofNullable(request.getParam(name)).map(Long::parseLong);
        }
    }
}
