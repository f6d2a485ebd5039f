package fairlead.manager.simulation;

import fairlead.api.protocol.Message;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Client;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** One life of an agent. It dials the manager and keeps a tenure, as {@code Dialer} and {@code Agent} do. */
final class AgentProcess {
    /** How long a tenure outlasts its session. */
    private static final Duration LINGER = Duration.ofSeconds(15);

    private final Timeline time;
    private final Faults faults;
    private final Client worker;
    private final Supplier<Optional<Socket>> dialer;
    private final Message.Hello hello;
    private final Runnable onCrash;
    private final Lifetime life;
    private Lifetime lingering;
    private Socket socket;
    private SimulatedSessionDriver tenure;

    AgentProcess(
            Timeline time,
            Faults faults,
            Client worker,
            Supplier<Optional<Socket>> dialer,
            Message.Hello hello,
            Runnable onCrash) {
        this.time = time;
        this.faults = faults;
        this.worker = worker;
        this.dialer = dialer;
        this.hello = hello;
        this.onCrash = onCrash;
        this.life = new Lifetime(time);
        this.lingering = new Lifetime(time);
        dialSoon();
    }

    /** Returns false if it was down already. */
    boolean crash() {
        if (life.isOver()) {
            return false;
        }
        time.note(() -> hello.instance() + " dies");
        life.end();
        retire();
        if (socket != null) {
            socket.abandon();
            socket = null;
        }
        onCrash.run();
        return true;
    }

    /** Returns false if there was none. */
    boolean cutLink() {
        return socket != null && socket.cut();
    }

    private void dialSoon() {
        life.after(time.millis(100, 2000), () -> dialer.get().ifPresentOrElse(this::serve, this::dialSoon));
    }

    private void serve(Socket connected) {
        socket = connected;
        socket.listen(this::heard, this::disconnected);
        socket.send(hello);
    }

    private void heard(Message message) {
        if (message instanceof Message.Welcome welcome) {
            lingering.end();
            if (tenure == null) {
                tenure = new SimulatedSessionDriver(time, worker, welcome.origin(), this::requestSent);
            }
            tenure.attach(socket);
        } else if (message instanceof Message.Goodbye) {
            socket.close();
        } else if (tenure != null) {
            tenure.obey(message);
        }
    }

    private void requestSent() {
        if (faults.strikes(Fault.AGENT_CRASH_AFTER_REQUEST, 0.08)) {
            crash();
        }
    }

    private void disconnected() {
        socket = null;
        if (tenure != null && tenure.detach()) {
            lingering = new Lifetime(time);
            lingering.after(LINGER, this::retire);
        }
        dialSoon();
    }

    private void retire() {
        if (tenure != null) {
            tenure.end();
            tenure = null;
        }
    }
}
