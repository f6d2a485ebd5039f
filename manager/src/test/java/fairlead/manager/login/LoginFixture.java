package fairlead.manager.login;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.core.workers.Probe;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;

/** Stands in for the link of a login. Vert.x has one worker thread, so a login that held it would stall the test. */
abstract class LoginFixture implements Login.Listener {
    final Vertx vertx = Vertx.vertx(new VertxOptions().setWorkerPoolSize(1));
    final CompletableFuture<Boolean> newLink = new CompletableFuture<>();

    private final Context context = vertx.getOrCreateContext();
    private final BlockingQueue<Probe.Result> results = new LinkedBlockingQueue<>();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Override
    public void refreshed(Probe.Result result) {
        results.add(result);
    }

    @Override
    public void needsNewLink() {
        newLink.complete(true);
    }

    Probe.Result nextResult() throws InterruptedException {
        Probe.Result result = results.poll(20, SECONDS);
        assertThat(result).as("the result of a refresh").isNotNull();
        return result;
    }

    <T> T call(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, work -> context.runOnContext(unused -> work.run()))
                .join();
    }

    <T> T await(Supplier<Future<T>> task) {
        return call(task).timeout(20, SECONDS).await();
    }
}
