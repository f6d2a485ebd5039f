package fairlead.sandbox.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Free loopback ports. They lie below the range that the kernel uses for outgoing connections, so that a port is still
 * free when its program starts, and when it starts again.
 */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    private static final int FIRST = 12_000;
    private static final int COUNT = 20_000;

    // The search starts at an offset taken from the process id, so that sandboxes starting together try different
    // ports.
    private static final AtomicLong NEXT =
            new AtomicLong(ProcessHandle.current().pid() * 211);

    private Ports() {}

    /** A host:port that nothing listens on. */
    public static String freeAddress() {
        return LOOPBACK + ":" + free();
    }

    public static int free() {
        for (int tried = 0; tried < COUNT; tried++) {
            int port = FIRST + (int) (NEXT.getAndIncrement() % COUNT);
            if (canBind(port)) {
                return port;
            }
        }
        throw new SandboxException("No port from %d to %d can be opened on %s. Allow listening on loopback."
                .formatted(FIRST, FIRST + COUNT - 1, LOOPBACK));
    }

    private static boolean canBind(int port) {
        try (var socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
