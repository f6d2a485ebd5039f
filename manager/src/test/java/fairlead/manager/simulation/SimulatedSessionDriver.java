package fairlead.manager.simulation;

import fairlead.agent.core.AgentCore;
import fairlead.agent.core.Call;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.manager.simulation.engine.Debouncer;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.Client;
import fairlead.manager.simulation.kubernetes.Informer;
import fairlead.manager.simulation.kubernetes.Kube;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** One hold on a worker: the production {@link AgentCore}, driven as {@code Tenure} drives it. */
final class SimulatedSessionDriver {
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Timeline time;
    private final Client worker;
    private final Runnable onRequest;
    private final Lifetime life;
    private final AgentCore core;
    private final Debouncer flush;
    private final List<Informer> informers = new ArrayList<>();
    private Socket manager;
    private Instant lastSound;
    private boolean vouched;
    private boolean confessed;

    SimulatedSessionDriver(Timeline time, Client worker, String origin, Runnable onRequest) {
        this.time = time;
        this.worker = worker;
        this.onRequest = onRequest;
        this.life = new Lifetime(time);
        this.core = new AgentCore(origin, JobKinds.BUILT_IN, Client.TIMEOUT);
        core.setPatchable(Set.of(Kube.JOB));
        this.flush = new Debouncer(time, 5, life.whileAlive(this::flush));
        this.lastSound = time.now();
        worker.acquireLease(life, () -> {
            watch(ResourceType.NODE, any -> true);
            watch(ResourceType.POD, Kube::isUnfinished);
            watch(Kube.JOB, job -> Kube.label(job, Names.ORIGIN_LABEL).equals(origin));
        });
        life.every(TICK, () -> {
            core.tick();
            flush.ask();
        });
    }

    void attach(Socket socket) {
        manager = socket;
        vouched = false;
        confessed = false;
        flush.ask();
    }

    /** Returns whether there was a session to detach. */
    boolean detach() {
        boolean attached = manager != null;
        manager = null;
        return attached;
    }

    void obey(Message order) {
        if (allInformers(Informer::hasListed)) {
            core.obey(order);
            flush.ask();
        }
    }

    void end() {
        life.end();
    }

    private void watch(ResourceType type, Predicate<JsonNode> selector) {
        informers.add(worker.watch(life, type, selector, change -> {
            core.observe(change);
            flush.ask();
        }));
    }

    private void flush() {
        for (Call call : core.takeCalls(time.now())) {
            worker.send(life, call.request(), reply -> {
                core.replied(call, reply, time.now());
                flush.ask();
            });
            onRequest.run();
            if (life.isOver()) {
                return;
            }
        }
        report();
    }

    private void report() {
        boolean sound = allInformers(Informer::isWatching);
        if (sound) {
            lastSound = time.now();
        }
        if (manager == null) {
            return;
        }
        if (sound && !vouched) {
            vouched = true;
            confessed = false;
            manager.send(core.takeInventory());
        } else if (sound) {
            core.takeDelta().ifPresent(manager::send);
        } else if (!confessed && time.now().isAfter(lastSound.plus(PATIENCE))) {
            vouched = false;
            confessed = true;
            manager.send(new Message.Trouble(new Problem("WatchBroken", "The agent cannot see the worker.")));
        }
    }

    private boolean allInformers(Predicate<Informer> state) {
        return !informers.isEmpty() && informers.stream().allMatch(state);
    }
}
