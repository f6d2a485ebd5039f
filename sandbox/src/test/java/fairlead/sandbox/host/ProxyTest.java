package fairlead.sandbox.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
@Tag("harness")
class ProxyTest {
    private final List<AutoCloseable> opened = new ArrayList<>();
    private ServerSocket first;
    private ServerSocket second;
    private Proxy proxy;

    @BeforeEach
    void twoBackendsBehindAProxy() throws IOException {
        first = keep(new ServerSocket(Ports.free(), 8, InetAddress.getLoopbackAddress()));
        second = keep(new ServerSocket(Ports.free(), 8, InetAddress.getLoopbackAddress()));
        first.setSoTimeout(20_000);
        second.setSoTimeout(20_000);
        proxy = keep(new Proxy(List.of(first.getLocalPort(), second.getLocalPort())));
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    @Test
    void backendsTakeTurnsAndOneThatRefusesIsPassedOver() throws IOException {
        assertLinked(dial(), accept(first));
        assertLinked(dial(), accept(second));

        first.close();

        assertLinked(dial(), accept(second));
    }

    @Test
    void aCutClosesOldAndNewConnectionsUntilItIsRestored() throws IOException {
        Socket client = dial();
        Socket server = accept(first);

        proxy.cut();

        assertClosed(client);
        assertClosed(server);
        assertClosed(dial());
        proxy.restore();
        assertLinked(dial(), accept(second));
    }

    @Test
    void aBlackHolePassesOnNeitherBytesNorACloseAndDeliversNothingLate() throws IOException {
        Socket client = dial();
        Socket server = accept(first);

        proxy.blackHole();
        client.getOutputStream().write(1);
        client.close();

        assertSilent(server);
        assertSilent(dial());
        proxy.restore();
        assertClosed(server);
        assertLinked(dial(), accept(second));
    }

    @Test
    void anIdleConnectionIsClosed() throws IOException {
        Socket client = dial();
        assertLinked(client, accept(first));

        proxy.closeIdleAfter(Duration.ofMillis(100));

        assertClosed(client);
    }

    private static void assertLinked(Socket client, Socket server) throws IOException {
        client.getOutputStream().write(1);
        assertThat(server.getInputStream().read()).isEqualTo(1);
        server.getOutputStream().write(2);
        assertThat(client.getInputStream().read()).isEqualTo(2);
    }

    private static void assertClosed(Socket socket) throws IOException {
        socket.setSoTimeout(20_000);
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(200);
        assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
    }

    private Socket dial() throws IOException {
        return keep(new Socket(InetAddress.getLoopbackAddress(), proxy.port()));
    }

    private Socket accept(ServerSocket backend) throws IOException {
        return keep(backend.accept());
    }

    private <T extends AutoCloseable> T keep(T closeable) {
        opened.add(closeable);
        return closeable;
    }
}
