package fairlead.runtime.kube;

import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;

/** Stub API servers on loopback, and clients that know no other address. */
@Timeout(30)
public abstract class Loopback {
    public static Vertx vertx;

    private final List<Supplier<Future<Void>>> cleanUps = new ArrayList<>();

    /** A request that reached a stub. */
    public record Received(String line, String contentType, String body, HttpServerRequest request) {
        public void answer(int code, String text) {
            request.response().setStatusCode(code).end(text);
        }
    }

    @BeforeAll
    static void startVertx() {
        vertx = Vertx.vertx();
    }

    @AfterEach
    void cleanUp() {
        cleanUps.forEach(step -> result(step.get()));
    }

    @AfterAll
    static void stopVertx() {
        result(vertx.close());
    }

    public KubeClient serve(Consumer<Received> stub) {
        HttpServer server = result(vertx.createHttpServer()
                .requestHandler(request -> request.body()
                        .onSuccess(body -> stub.accept(new Received(
                                request.method() + " " + request.uri(),
                                request.getHeader("Content-Type"),
                                body.toString(),
                                request))))
                .listen(0, "127.0.0.1"));
        afterwards(server::close);
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + server.actualPort() + "/");
        KubeClient kube = result(KubeClient.connect(vertx, config));
        afterwards(kube::close);
        return kube;
    }

    /** Steps run in reverse order. */
    public void afterwards(Supplier<Future<Void>> step) {
        cleanUps.add(0, step);
    }

    public static <T> T result(Future<T> future) {
        return future.timeout(20, TimeUnit.SECONDS).await();
    }
}
