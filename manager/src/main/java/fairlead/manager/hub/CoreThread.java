package fairlead.manager.hub;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Computation;
import fairlead.manager.core.explain.Inspection;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.runtime.process.Program;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * The one thread that owns the core, and the threads that compute for it. In each turn the core takes a batch of events
 * and decides on them together.
 */
public final class CoreThread {
    private final Inbox events = new Inbox();
    private final Queue<BiConsumer<Core, Instant>> readers = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private final Timer turns;
    private final AtomicLong tickets = new AtomicLong();
    private final Map<Long, CompletableFuture<Void>> awaitingReviews = new ConcurrentHashMap<>();

    /** The core has at most one scheduling cycle and one computation of reasons under way. */
    private final Executor planning = Executors.newCachedThreadPool(threads("fairlead-planner"));

    private final BlockingQueue<Runnable> questions = new LinkedBlockingQueue<>(Thresholds.MAX_WAITING_QUESTIONS);
    private final Executor answering =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, questions, threads("fairlead-explainer"));

    private volatile Core.Figures figures = new Core.Figures(0, 0, 0, 0);
    private volatile Map<ObjectKey, Boolean> hubLocalByQueue = Map.of();

    public CoreThread(MeterRegistry registry) {
        this.turns = Timer.builder("fairlead.core.turn.duration")
                .description("Time for which the core took no events")
                .serviceLevelObjectives(LongStream.of(10, 50, 100, 250, 1_000, 10_000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                // The maximum covers three such periods, so a new leader's slow first turn is soon forgotten.
                .distributionStatisticExpiry(Duration.ofSeconds(10))
                .distributionStatisticBufferLength(3)
                .register(registry);
    }

    /** Safe from any thread. */
    public void post(Event event) {
        events.add(event);
    }

    /** Completes once the core has taken up all that was posted. Safe from any thread. */
    public CompletableFuture<Void> caughtUp() {
        return events.emptied();
    }

    /** Completes once the core has taken up what the agents have said, however many of the hub's events still wait. Safe from any thread. */
    public CompletableFuture<Void> reportsTaken() {
        return events.commonTaken();
    }

    /** Reads the core at the end of a turn. The reader must change nothing, and be quick. Safe from any thread. */
    public <T> CompletableFuture<T> read(BiFunction<Core, Instant, T> reader) {
        CompletableFuture<T> result = new CompletableFuture<>();
        readers.add((core, now) -> complete(result, () -> reader.apply(core, now)));
        post(new Event.Asked());
        return result;
    }

    /**
     * Reads the core, and runs the supplier that the reader returns on another thread. Questions are taken one at a time.
     * Throws {@link RejectedExecutionException} if too many are waiting. Safe from any thread.
     */
    public <T> CompletableFuture<T> ask(BiFunction<Core, Instant, Supplier<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        answering.execute(() -> complete(answer, () -> read(question).join().get()));
        return answer;
    }

    /** Completes once the workers have answered, or have had their time. Safe from any thread. */
    public CompletableFuture<Void> review(Inspection.Unreviewed what) {
        long ticket = tickets.incrementAndGet();
        CompletableFuture<Void> reviewed = new CompletableFuture<>();
        awaitingReviews.put(ticket, reviewed);
        post(new Event.ReviewsWanted(ticket, what));
        return reviewed;
    }

    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        return hubLocalByQueue;
    }

    public Core.Figures figures() {
        return figures;
    }

    /** Runs the core. The result only ever fails: after a bug the core's state is suspect, and a restart is always safe. */
    public CompletableFuture<Void> start(Core core, Consumer<List<Effect>> perform) {
        threads("fairlead-core").newThread(() -> run(core, perform)).start();
        return failure;
    }

    private void run(Core core, Consumer<List<Effect>> perform) {
        InstantSource clock = Program.steadyClock();
        try {
            while (true) {
                List<Event> batch = events.take(
                        Thresholds.MAX_EVENTS_PER_TURN, core.hasWorkLeft() ? Duration.ZERO : Timeouts.CORE_IDLE_POLL);
                Timer.Sample turn = Timer.start();
                Instant now = clock.instant();
                batch.forEach(event -> core.handle(event, now));
                List<Effect> effects = core.decide(now);
                effects.forEach(this::performIfOwn);
                perform.accept(effects);
                figures = core.figures();
                hubLocalByQueue = core.hubLocalByQueue();
                for (int waiting = readers.size(); waiting > 0; waiting--) {
                    readers.remove().accept(core, now);
                }
                turn.stop(turns);
            }
        } catch (InterruptedException e) {
            failure.completeExceptionally(e);
        }
    }

    private void performIfOwn(Effect effect) {
        if (effect instanceof Effect.Reviewed reviewed) {
            Objects.requireNonNull(awaitingReviews.remove(reviewed.ticket())).complete(null);
        } else if (effect instanceof Effect.Compute compute) {
            planning.execute(() -> {
                long start = System.nanoTime();
                Computation result = compute.task().get();
                post(new Event.Computed(result, Duration.ofNanos(System.nanoTime() - start)));
            });
        }
    }

    private ThreadFactory threads(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            thread.setUncaughtExceptionHandler(
                    (dead, bug) -> failure.completeExceptionally(new IllegalStateException("the core failed", bug)));
            return thread;
        };
    }

    /** A question changes nothing, so its failure is its asker's alone. */
    private static <T> void complete(CompletableFuture<T> future, Supplier<T> value) {
        try {
            future.complete(value.get());
        } catch (RuntimeException failed) {
            future.completeExceptionally(failed instanceof CompletionException ? failed.getCause() : failed);
        }
    }
}
