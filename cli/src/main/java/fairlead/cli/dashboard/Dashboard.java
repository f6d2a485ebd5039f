package fairlead.cli.dashboard;

import fairlead.api.Text;
import fairlead.cli.client.CommandException;
import fairlead.cli.dashboard.rows.Source;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A dashboard that is running. */
final class Dashboard implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setFileSystemOptions(
                    new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false)));
    private final ExecutorService followers = Executors.newCachedThreadPool();
    private final String url;

    Dashboard(InetSocketAddress address, HubReader reader, NamespaceScope scope, Clock clock) {
        Board board = new Board();
        AccessControl gate = new AccessControl(address.getHostString());
        int port = listen(address, new PageServer(vertx, gate, board, reader, clock));
        for (Source source : Source.values()) {
            followers.execute(new SourceWatcher(source, scope, reader, board, clock));
        }
        String host = address.getAddress().isAnyLocalAddress()
                ? InetAddress.getLoopbackAddress().getHostAddress()
                : address.getHostString();
        // In the fragment, which a browser sends nowhere by itself.
        url = "http://%s:%d/#token=%s".formatted(host.contains(":") ? "[" + host + "]" : host, port, gate.token());
    }

    String url() {
        return url;
    }

    private int listen(InetSocketAddress address, PageServer pages) {
        HttpServer server = vertx.createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false));
        try {
            return server.requestHandler(pages)
                    .listen(address.getPort(), address.getAddress().getHostAddress())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .actualPort();
        } catch (CompletionException e) {
            close();
            throw new CommandException("cannot listen on port %d of %s (%s). Give another --port or --address."
                    .formatted(address.getPort(), address.getHostString(), Text.cause(e)));
        }
    }

    @Override
    public void close() {
        followers.shutdownNow();
        vertx.close().await();
    }
}
