package fairlead.agent.logs;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Problem;
import fairlead.api.logs.LineBuffer;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogPlan;
import fairlead.api.logs.LogPod;
import fairlead.api.logs.LogSource;
import fairlead.api.protocol.Message;
import fairlead.runtime.kube.StreamedResponse;
import fairlead.runtime.process.Program;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.IntSupplier;

/**
 * Carries out a {@link LogPlan}. Nothing more is read or listed while frames wait to be sent, so a manager that grants
 * no credit slows the worker's API server down through TCP backpressure.
 */
final class LogStream {

    private final Vertx vertx;
    private final PodLogClient worker;
    private final LogPlan plan;
    private final IntSupplier freeSources;
    private final Runnable onSendable;
    private final InstantSource clock = Program.steadyClock();
    private final Queue<LogFrame> outbox = new ArrayDeque<>();
    private final Queue<Runnable> whenSent = new ArrayDeque<>();
    private final Set<StreamedResponse> downloads = new HashSet<>();

    private List<LogPod> pods = List.of();
    private Instant listedAt = Instant.EPOCH;
    /** Whether the job makes no more pods, so that the next list of pods is the last. */
    private boolean finishing;

    private boolean podListIsFinal;
    private boolean listing;
    private int failedLists;
    private long timer = -1;
    private int sources;
    private long granted;
    private long spent;
    private boolean over;

    LogStream(Vertx vertx, PodLogClient worker, Message.LogOpen open, IntSupplier freeSources, Runnable onSendable) {
        this.vertx = vertx;
        this.worker = worker;
        this.plan = new LogPlan(open.query(), open.focus());
        this.freeSources = freeSources;
        this.onSendable = onSendable;
        this.granted = open.credit();
        this.finishing = !open.query().follows();
    }

    void grant(long upTo) {
        granted = Math.max(granted, upTo);
        onSendable.run();
    }

    void finish() {
        finishing = true;
        listPods();
    }

    void cancel() {
        over = true;
        vertx.cancelTimer(timer);
        downloads.forEach(StreamedResponse::cancel);
        downloads.clear();
        whenSent.clear();
    }

    int sourceCount() {
        return sources;
    }

    boolean canSend() {
        return !outbox.isEmpty() && spent < granted;
    }

    LogFrame take() {
        LogFrame frame = outbox.remove();
        spent += frame.cost();
        if (outbox.isEmpty()) {
            List<Runnable> resumed = List.copyOf(whenSent);
            whenSent.clear();
            resumed.forEach(step -> vertx.runOnContext(turn -> step.run()));
        }
        return frame;
    }

    void listPods() {
        if (over || listing || podListIsFinal) {
            return;
        }
        vertx.cancelTimer(timer);
        listing = true;
        boolean last = finishing;
        worker.list().onComplete(listed -> {
            listing = false;
            if (listed.succeeded()) {
                failedLists = 0;
                pods = listed.result();
                listedAt = clock.instant();
                podListIsFinal = last;
                advance();
            } else if (last || ++failedLists == Timeouts.MAX_FAILED_POD_LISTS) {
                end(PodLogClient.problemOf(listed.cause(), "the job"));
            }
            if (finishing) {
                listPods();
            } else {
                listPodsLater();
            }
        });
    }

    private void listPodsLater() {
        if (!over) {
            timer = vertx.setTimer(LogPlan.pause(pods.size()).toMillis(), id -> {
                if (plan.wantsPods() && outbox.isEmpty()) {
                    listPods();
                } else {
                    listPodsLater();
                }
            });
        }
    }

    private void advance() {
        if (over) {
            return;
        }
        LogPlan.Step step = plan.next(pods, podListIsFinal, freeSources.getAsInt(), listedAt);
        queue(step.notes().stream().map(LogFrame::ofNote).toList());
        step.open().forEach(this::open);
        step.end().ifPresent(this::end);
    }

    private void open(LogSource source) {
        sources++;
        worker.open(source)
                .onComplete(
                        download -> {
                            if (over) {
                                download.cancel();
                            } else {
                                downloads.add(download);
                                queue(List.of(LogFrame.opening(source)));
                                read(source, download, new LineBuffer(source));
                            }
                        },
                        failure -> closed(source, Optional.of(PodLogClient.problemOf(failure, source))));
    }

    private void read(LogSource source, StreamedResponse download, LineBuffer lines) {
        download.read().onComplete(read -> {
            if (over) {
                return;
            }
            if (read.succeeded() && read.result().isPresent()) {
                queue(LogFrame.of(lines.take(read.result().get().getBytes())));
                afterSending(() -> read(source, download, lines));
            } else {
                downloads.remove(download);
                queue(LogFrame.of(lines.rest()));
                closed(source, Optional.ofNullable(read.cause()).map(cause -> PodLogClient.problemOf(cause, source)));
            }
        });
    }

    private void closed(LogSource source, Optional<Problem> fault) {
        sources--;
        plan.closed(source, fault, clock.instant());
        afterSending(this::advance);
    }

    private void afterSending(Runnable step) {
        if (outbox.isEmpty()) {
            vertx.runOnContext(turn -> step.run());
        } else {
            whenSent.add(step);
        }
    }

    private void end(Problem why) {
        queue(List.of(LogFrame.ending(why)));
        cancel();
    }

    private void queue(List<LogFrame> frames) {
        if (!over) {
            outbox.addAll(frames);
            onSendable.run();
        }
    }
}
