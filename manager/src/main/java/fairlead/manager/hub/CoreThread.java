package fairlead.manager.hub;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.runtime.process.SteadyClock;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** The one thread that owns the core. Events queue up while it works, and are decided on together. */
public final class CoreThread {
    private static final Duration IDLE_POLL = Core.TICK.dividedBy(4);

    /** Questions wait while more than this has been spent on them in one turn, so that they cannot hold up decisions. */
    private static final Duration ANSWERING = Duration.ofMillis(50);

    private static final int MAX_QUESTIONS = 256;

    private final Inbox events = new Inbox();
    private final BlockingQueue<Question<?>> questions = new LinkedBlockingQueue<>(MAX_QUESTIONS);
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private volatile Core.Figures figures = new Core.Figures(0, 0, 0, 0);

    private volatile Map<ObjectKey, Boolean> hubLocalByQueue = Map.of();

    private final Timer turns;

    public CoreThread(Timer turns) {
        this.turns = turns;
    }

    /** Safe from any thread. */
    public void post(Event event) {
        events.add(event);
    }

    /** Completes once the core has taken up all that was posted. Safe from any thread. */
    public CompletableFuture<Void> caughtUp() {
        return events.emptied();
    }

    /**
     * Reads the core between two decisions. The question must change nothing, and return nothing that the core will.
     * Fails with {@link RejectedExecutionException} if too many are waiting. Safe from any thread.
     */
    public <T> CompletableFuture<T> ask(BiFunction<Core, Instant, T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        if (questions.offer(new Question<>(question, answer))) {
            post(new Event.Asked());
        } else {
            answer.completeExceptionally(new RejectedExecutionException("too many questions are waiting"));
        }
        return answer;
    }

    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        return hubLocalByQueue;
    }

    public Core.Figures figures() {
        return figures;
    }

    /**
     * Runs the core, and hands on each decision with the time that it took. The result only ever fails: after a bug its
     * state is suspect, and a restart is always safe.
     */
    public CompletableFuture<Void> start(Core core, BiConsumer<List<Effect>, Duration> perform) {
        Thread thread = new Thread(() -> run(core, perform), "fairlead-core");
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler(
                (dead, bug) -> failure.completeExceptionally(new IllegalStateException("the core failed", bug)));
        thread.start();
        return failure;
    }

    private void run(Core core, BiConsumer<List<Effect>, Duration> perform) {
        Clock clock = new SteadyClock();
        try {
            while (true) {
                List<Event> batch = events.take(IDLE_POLL);
                Timer.Sample turn = Timer.start();
                Instant now = clock.instant();
                batch.forEach(event -> core.handle(event, now));
                long start = System.nanoTime();
                List<Effect> effects = core.decide(now);
                perform.accept(effects, Duration.ofNanos(System.nanoTime() - start));
                figures = core.figures();
                hubLocalByQueue = core.hubLocalByQueue();
                answerQuestions(core, now);
                turn.stop(turns);
            }
        } catch (InterruptedException e) {
            failure.completeExceptionally(e);
        }
    }

    private void answerQuestions(Core core, Instant now) {
        long start = System.nanoTime();
        while (!questions.isEmpty() && System.nanoTime() - start < ANSWERING.toNanos()) {
            questions.remove().putTo(core, now);
        }
    }

    private record Question<T>(BiFunction<Core, Instant, T> reading, CompletableFuture<T> answer) {
        /** It has changed nothing, so its failure is its asker's alone. */
        void putTo(Core core, Instant now) {
            try {
                answer.complete(reading.apply(core, now));
            } catch (RuntimeException failed) {
                answer.completeExceptionally(failed);
            }
        }
    }
}
