package fairlead.manager.logs;

import fairlead.api.Problem;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.protocol.Message;
import fairlead.manager.fleet.LogChannel;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Fetches the last lines of failed jobs while their copies are still there. Use from one Vert.x context. */
final class LastLinesCollector {
    private static final LogQuery QUERY =
            new LogQuery(Map.of(LogQuery.TAIL_LINES, Integer.toString(Thresholds.MAX_LAST_LINES)));

    /** The streams of one link that readers cannot take. */
    private static final int AT_ONCE = Message.LogOpen.MAX_STREAMS - Thresholds.MAX_LOG_READERS_PER_WORKER;

    private static final class Capture {
        final LogLocation job;
        final String cluster;
        final Promise<Void> settled = Promise.promise();
        LastLines lines = LastLines.NONE;
        int tries;

        Capture(LogLocation job, String cluster) {
            this.job = job;
            this.cluster = cluster;
        }
    }

    private final Vertx vertx;
    private final Function<String, Optional<LogChannel>> links;
    private final LastLinesStore store;
    private final Map<String, Capture> byWorkloadUid = new HashMap<>();
    private final List<Capture> due = new ArrayList<>();
    private final Map<String, Integer> runningByCluster = new HashMap<>();

    LastLinesCollector(Vertx vertx, Function<String, Optional<LogChannel>> links, LastLinesStore store) {
        this.vertx = vertx;
        this.links = links;
        this.store = store;
    }

    /** Completes once the job's last lines are stored, or cannot be had. At once for a job that has not failed. */
    Future<Void> ensure(LogLocation job) {
        if (!job.focus().failed() || job.cluster().isEmpty() || job.released() || store.has(job)) {
            return Future.succeededFuture();
        }
        Capture capture = byWorkloadUid.get(job.uid());
        if (capture == null) {
            capture = new Capture(job, job.cluster().get());
            byWorkloadUid.put(job.uid(), capture);
            due.add(capture);
            startDue();
        }
        return capture.settled.future();
    }

    void forget(String workloadUid) {
        Optional.ofNullable(byWorkloadUid.remove(workloadUid)).ifPresent(capture -> {
            due.remove(capture);
            capture.settled.tryComplete();
        });
    }

    /** Starts the captures that were waiting for a link, a free stream or another try. */
    void startDue() {
        for (Capture capture : List.copyOf(due)) {
            LogChannel link = links.apply(capture.cluster).orElse(null);
            if (link == null) {
                continue;
            }
            if (store.has(capture.job)) {
                due.remove(capture);
                capture.settled.tryComplete();
            } else if (runningByCluster.getOrDefault(capture.cluster, 0) < AT_ONCE && due.remove(capture)) {
                start(capture, link);
            }
        }
    }

    private void start(Capture capture, LogChannel link) {
        LogLocation job = capture.job;
        runningByCluster.merge(capture.cluster, 1, Integer::sum);
        capture.lines = LastLines.NONE;
        LogChannel.Stream stream = link.open(job.attempt(), job.key().namespace(), QUERY, job.focus(), frame -> {
            capture.lines = capture.lines.plus(frame);
            return Future.succeededFuture();
        });
        long timer =
                vertx.setTimer(Timeouts.READ_LAST_LINES.toMillis(), id -> stream.cancel(new Problem("TimedOut", "")));
        stream.ended()
                .compose(end -> {
                    vertx.cancelTimer(timer);
                    return end.equals(LogFrame.COMPLETE)
                            ? store.save(job, capture.lines)
                            : Future.succeededFuture(!LogChannel.isLinkBroken(end) && !LogEnd.BROKEN.is(end));
                })
                .onComplete(settled -> {
                    runningByCluster.computeIfPresent(capture.cluster, (name, count) -> count == 1 ? null : count - 1);
                    capture.lines = LastLines.NONE;
                    if (Boolean.TRUE.equals(settled.result()) || ++capture.tries == Thresholds.MAX_LAST_LINES_TRIES) {
                        capture.settled.tryComplete();
                        startDue();
                    } else if (!capture.settled.future().isComplete()) {
                        due.add(capture);
                    }
                });
    }
}
