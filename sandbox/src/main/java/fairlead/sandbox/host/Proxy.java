package fairlead.sandbox.host;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A TCP proxy between ports of this machine's loopback, which fails on request. As a Service does, it gives each
 * connection to the next backend in turn, and passes over those that refuse.
 */
public final class Proxy implements AutoCloseable {
    private static final int IDLE_CHECK_MILLIS = 250;

    private enum Mode {
        OPEN,
        CUT,
        BLACK_HOLE
    }

    private final ServerSocket listener;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private final AtomicInteger turn = new AtomicInteger();
    private volatile List<Integer> backends;
    private volatile Mode mode = Mode.OPEN;
    private volatile long idleNanos = Long.MAX_VALUE;

    public Proxy(List<Integer> backends) {
        this(InetAddress.getLoopbackAddress(), backends);
    }

    /** For clients in another network namespace, which cannot reach this one's loopback. */
    public Proxy(InetAddress address, List<Integer> backends) {
        this.backends = List.copyOf(backends);
        try {
            listener = new ServerSocket(Ports.free(), 512, address);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    public List<Integer> backends() {
        return backends;
    }

    /** Closes every connection, and sends new ones to these ports. */
    public void routeTo(List<Integer> ports) {
        backends = List.copyOf(ports);
        connections.forEach(Connection::close);
    }

    /** Closes every connection, and each new one at once. */
    public synchronized void cut() {
        mode = Mode.CUT;
        connections.forEach(Connection::close);
    }

    /** Keeps connections open and accepts new ones, but passes nothing on, not even a close. */
    public synchronized void blackHole() {
        mode = Mode.BLACK_HOLE;
    }

    /** Connections that went through a black hole have lost bytes, and are closed. */
    public synchronized void restore() {
        if (mode == Mode.BLACK_HOLE) {
            connections.forEach(Connection::close);
        }
        mode = Mode.OPEN;
    }

    /** From now on closes connections that carry nothing either way for this long, as load balancers do. */
    public void closeIdleAfter(Duration limit) {
        idleNanos = limit.toNanos();
    }

    @Override
    public void close() {
        closeQuietly(listener);
        cut();
    }

    private void accept() {
        try {
            while (true) {
                admit(new Connection(listener.accept()));
            }
        } catch (IOException closed) {
            close();
        }
    }

    private synchronized void admit(Connection connection) {
        connections.add(connection);
        if (mode == Mode.CUT) {
            connection.close();
        } else if (mode == Mode.OPEN) {
            inBackground(connection::serve);
        }
    }

    private Optional<Socket> dial() {
        List<Integer> ports = backends;
        int first = turn.getAndIncrement();
        for (int i = 0; i < ports.size(); i++) {
            try {
                return Optional.of(new Socket(
                        InetAddress.getLoopbackAddress(), ports.get(Math.floorMod(first + i, ports.size()))));
            } catch (IOException refused) {
                // This backend is down; the next backend may be up.
            }
        }
        return Optional.empty();
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "sandbox-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // The socket is closed even if closing it failed.
        }
    }

    private final class Connection {
        private final Socket client;
        private volatile long lastUsed = System.nanoTime();

        Connection(Socket client) {
            this.client = client;
        }

        void serve() {
            dial().ifPresentOrElse(
                            backend -> {
                                inBackground(() -> pump(backend, client));
                                pump(client, backend);
                            },
                            this::close);
        }

        /** The pump that reads from the client then closes the backend's side. */
        void close() {
            connections.remove(this);
            closeQuietly(client);
        }

        private void pump(Socket from, Socket to) {
            byte[] buffer = new byte[16 << 10];
            try {
                to.setTcpNoDelay(true);
                from.setSoTimeout(IDLE_CHECK_MILLIS);
                for (int length = 0;
                        length >= 0 && System.nanoTime() - lastUsed < idleNanos;
                        length = read(from, buffer)) {
                    if (length > 0 && mode == Mode.OPEN) {
                        lastUsed = System.nanoTime();
                        to.getOutputStream().write(buffer, 0, length);
                    }
                }
            } catch (IOException ended) {
                // A broken connection is treated as the end of the stream.
            }
            awaitEndOfBlackHole();
            closeQuietly(from);
            closeQuietly(to);
            close();
        }

        private void awaitEndOfBlackHole() {
            while (mode == Mode.BLACK_HOLE && !client.isClosed()) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(IDLE_CHECK_MILLIS));
            }
        }

        private static int read(Socket from, byte[] buffer) throws IOException {
            try {
                return from.getInputStream().read(buffer);
            } catch (SocketTimeoutException quiet) {
                return 0;
            }
        }
    }
}
