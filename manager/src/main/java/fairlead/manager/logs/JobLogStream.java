package fairlead.manager.logs;

import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.manager.fleet.LogChannel;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.logs.LogLocation.Stage;
import io.vertx.core.Future;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One caller's log of one job, from its queue through each of its attempts. Use from one Vert.x context. */
final class JobLogStream {
    private static final Problem DELETED = LogEnd.GONE.problem("The job has been deleted.");

    /** The ends of a stream that has shown all there was, and has said what was missing. */
    private static final Set<LogEnd> EXHAUSTED =
            EnumSet.of(LogEnd.NO_PODS, LogEnd.NO_SUCH_POD, LogEnd.NOT_STARTED, LogEnd.INCOMPLETE);

    private final LogResponse reader;
    private final Function<String, Optional<LogChannel>> links;
    private final LastLinesStore store;

    private LogLocation job;
    private LogQuery query;
    private LogChannel.@Nullable Stream stream;
    /** The job as it was when the latest stream was opened. */
    private LogLocation opened;

    /** Why an earlier attempt's log was incomplete. The whole log then ends with that. */
    private @Nullable Problem earlierGap;

    private String lastNote = "";
    private boolean gaveOutput;
    private boolean deleted;
    private boolean ending;

    JobLogStream(
            LogLocation job,
            LogQuery query,
            LogResponse reader,
            Function<String, Optional<LogChannel>> links,
            LastLinesStore store) {
        this.job = job;
        this.opened = job;
        this.query = query;
        this.reader = reader;
        this.links = links;
        this.store = store;
        reader.done().onComplete(done -> {
            ending = true;
            if (stream != null) {
                stream.cancel(new Problem("ReaderGone", ""));
            }
        });
    }

    LogLocation job() {
        return job;
    }

    /** Completes once no stream from a worker is open. */
    Future<?> drained() {
        return stream == null ? Future.succeededFuture() : stream.ended();
    }

    void moved(LogLocation latest) {
        job = latest;
        step();
    }

    void deleted() {
        deleted = true;
        step();
    }

    void tick() {
        reader.tick(!ending);
        step();
    }

    void end(Problem why) {
        if (!ending) {
            ending = true;
            reader.end(why.equals(LogFrame.COMPLETE) && earlierGap != null ? earlierGap : why);
        }
    }

    void step() {
        if (ending) {
            return;
        }
        if (stream != null) {
            if (job.stage() == Stage.ON_WORKER && !job.remark().isEmpty() && query.follows()) {
                job.cluster()
                        .ifPresent(name -> say("The job is being stopped on cluster " + name + ": " + job.remark()));
            }
            if (deleted || job.isPast(opened.attempt())) {
                stream.finish();
            }
        } else if (deleted) {
            end(DELETED);
        } else if (job.stage() == Stage.ON_HUB) {
            end(LogEnd.ON_HUB.problem("The job runs on the hub itself. Read its pods' logs there."));
        } else if (job.stage() == Stage.QUEUED) {
            await(LogEnd.NOT_STARTED.problem(("The job waits in its queue. " + job.remark()).strip()));
        } else if (job.cluster().isEmpty()) {
            end(LogEnd.GONE.problem("The job ended while it was on no cluster, so it has no logs."));
        } else {
            connect(job.cluster().get());
        }
    }

    private void connect(String cluster) {
        LogChannel link = links.apply(cluster).orElse(null);
        if (link == null) {
            String text = "Cluster %s is out of reach. Its WorkerCluster says why.";
            Problem why = new Problem("WorkerOutOfReach", text.formatted(cluster));
            if (job.stage() == Stage.FINISHED) {
                conclude(cluster, why);
            } else {
                await(why);
            }
        } else if (link.streamCount() >= Thresholds.MAX_LOG_READERS_PER_WORKER) {
            String text = "Cluster %s is sending %d logs, which is its limit. Try again later.";
            end(LogEnd.TOO_MANY_STREAMS.problem(text.formatted(cluster, Thresholds.MAX_LOG_READERS_PER_WORKER)));
        } else {
            open(cluster, link);
        }
    }

    private void open(String cluster, LogChannel link) {
        if (!lastNote.isEmpty()) {
            say("Attempt %d is on cluster %s.".formatted(job.attempt().number(), cluster));
        }
        opened = job;
        LogQuery asked = job.isPast(job.attempt()) ? query.without(LogQuery.FOLLOW) : query;
        LogChannel.Stream started = link.open(job.attempt(), job.key().namespace(), asked, job.focus(), frame -> {
            gaveOutput |= !frame.data().isEmpty();
            return ending ? Future.succeededFuture() : reader.write(frame);
        });
        stream = started;
        started.ended().onSuccess(why -> {
            stream = null;
            streamEnded(cluster, why);
        });
    }

    private void streamEnded(String cluster, Problem why) {
        if (ending) {
            return;
        }
        boolean movedOn = !job.attempt().equals(opened.attempt());
        if (!why.equals(LogFrame.COMPLETE) && !EXHAUSTED.contains(LogEnd.of(why))) {
            String where = LogChannel.isLinkBroken(why) ? "" : "Cluster " + cluster + ": ";
            String hint = gaveOutput ? " The log is cut short here." : "";
            conclude(cluster, new Problem(why.reason(), where + why.message() + hint));
        } else if (query.follows() && (deleted || job.meta().deleting()) && job.stage() != Stage.FINISHED) {
            end(DELETED);
        } else if (query.follows() && movedOn) {
            earlierGap = LogEnd.INCOMPLETE.is(why) ? why : earlierGap;
            say("Attempt %d on cluster %s is over, and the job goes back to its queue."
                    .formatted(opened.attempt().number(), cluster));
            query = query.withoutTail();
            gaveOutput = false;
            step();
        } else {
            if (job.focus().failed() && !opened.focus().failed()) {
                say("The job has failed. Ask again, naming no pod, for the log of the one that failed first.");
            }
            conclude(cluster, why);
        }
    }

    /** Ends the log. If the worker had nothing to give of a failed job, the stored last lines are given instead. */
    private void conclude(String cluster, Problem why) {
        if (why.equals(LogFrame.COMPLETE) || gaveOutput || job.stage() != Stage.FINISHED) {
            end(why);
        } else if (!job.focus().failed()) {
            end(explainAbsence(cluster, why, ""));
        } else {
            ending = true;
            store.find(job)
                    .map(kept -> replay(kept, more -> explainAbsence(cluster, why, more)))
                    .otherwise(failure -> new Problem(
                            "HubUnavailable", "The job's last lines cannot be read: " + Text.cause(failure)))
                    .onSuccess(reader::end);
        }
    }

    private Problem replay(Optional<LastLines> kept, Function<String, Problem> absence) {
        if (kept.isEmpty()) {
            return absence.apply(" No last lines were kept of it.");
        }
        if (!kept.get().answers(query)) {
            return absence.apply(" Only the last lines of " + kept.get().source() + " were kept.");
        }
        kept.get().frames(query).forEach(reader::write);
        return LogFrame.COMPLETE;
    }

    private static Problem explainAbsence(String cluster, Problem why, String more) {
        String text =
                "The job has ended, and its pods on cluster %s are gone with their logs.%s See docs/logs.md on keeping them.";
        return LogEnd.NO_PODS.is(why)
                ? LogEnd.GONE.problem(text.formatted(cluster, more))
                : new Problem(why.reason(), why.message() + more);
    }

    private void await(Problem why) {
        if (query.follows()) {
            query = job.stage() == Stage.QUEUED ? query.withoutTail() : query;
            say(why.message());
        } else {
            end(why);
        }
    }

    private void say(String note) {
        if (!note.equals(lastNote)) {
            lastNote = note;
            reader.write(LogFrame.ofNote(note));
        }
    }
}
