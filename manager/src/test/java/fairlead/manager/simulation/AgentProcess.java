package fairlead.manager.simulation;

import fairlead.agent.limits.Timeouts;
import fairlead.api.protocol.Message;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Client;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * An agent's process, from its start to its crash. It dials the manager and starts and ends sessions, as {@code Dialer} and {@code
 * Agent} do.
 */
final class AgentProcess {

    private final Timeline time;
    private final Faults faults;
    private final Client worker;
    private final Supplier<Optional<Socket>> dialer;
    private final Message.Hello hello;
    private final Runnable onCrash;
    private final Lifetime life;
    private Lifetime lingering;
    private Socket socket;
    private SimulatedSessionDriver driver;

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
        endSession();
        if (socket != null) {
            socket.abandon();
            socket = null;
        }
        onCrash.run();
        return true;
    }

    /** Returns false if there was no link to cut. */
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
            if (driver == null || !driver.session().canResume(welcome)) {
                endSession();
                driver = new SimulatedSessionDriver(time, worker, welcome, this::requestSent);
            }
            driver.attach(socket, hello, welcome);
        } else if (message instanceof Message.Goodbye) {
            socket.close();
        } else if (driver != null) {
            driver.obey(message);
        }
    }

    private void requestSent() {
        if (faults.injects(Fault.AGENT_CRASH_AFTER_REQUEST, 0.08)) {
            crash();
        }
    }

    private void disconnected() {
        socket = null;
        if (driver != null && driver.session().detach()) {
            lingering = new Lifetime(time);
            lingering.after(Timeouts.sessionLinger(Timeouts.DEFAULT_LEASE), this::endSession);
        }
        dialSoon();
    }

    private void endSession() {
        if (driver != null) {
            driver.end();
            driver = null;
        }
    }
}
