package fairlead.manager.hub;

import fairlead.agent.io.SteadyClock;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.Core;
import fairlead.manager.core.Effect;
import fairlead.manager.core.Event;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The one thread that owns the core. Events queue up while it works, and are decided on together. */
public final class CoreThread {
    private static final Duration IDLE_POLL = Core.TICK.dividedBy(4);

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private volatile Core.Figures figures = new Core.Figures(0, 0, 0, 0);

    private volatile Map<ObjectKey, Boolean> hubLocalByQueue = Map.of();

    /** Safe from any thread. */
    public void post(Event event) {
        events.add(event);
    }

    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        return hubLocalByQueue;
    }

    public Core.Figures figures() {
        return figures;
    }

    /** Runs the core. The result only ever fails: after a bug its state is suspect, and a restart is always safe. */
    public CompletableFuture<Void> start(Core core, Consumer<List<Effect>> perform) {
        Thread thread = new Thread(() -> run(core, perform), "fairlead-core");
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler(
                (dead, bug) -> failure.completeExceptionally(new IllegalStateException("the core failed", bug)));
        thread.start();
        return failure;
    }

    private void run(Core core, Consumer<List<Effect>> perform) {
        Clock clock = new SteadyClock();
        List<Event> batch = new ArrayList<>();
        try {
            while (true) {
                Optional.ofNullable(events.poll(IDLE_POLL.toMillis(), TimeUnit.MILLISECONDS))
                        .ifPresent(batch::add);
                events.drainTo(batch);
                Instant now = clock.instant();
                batch.forEach(event -> core.handle(event, now));
                batch.clear();
                perform.accept(core.decide(now));
                figures = core.figures();
                hubLocalByQueue = core.hubLocalByQueue();
            }
        } catch (InterruptedException e) {
            failure.completeExceptionally(e);
        }
    }
}
