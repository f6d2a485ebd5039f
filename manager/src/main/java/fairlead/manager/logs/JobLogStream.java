package fairlead.manager.logs;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.manager.fleet.LogChannel;
import fairlead.manager.logs.LogLocation.Stage;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One caller's log of one job, from its queue through each of its attempts. Use from one Vert.x context. */
final class JobLogStream {
    static final int MAX_ON_A_LINK = 64;
    static final String CROWDED = LogEnd.TOO_MANY_STREAMS.reason();

    private static final String OUT_OF_REACH = "WorkerOutOfReach";
    private static final Problem DELETED = LogEnd.GONE.problem("The job has been deleted.");
    /** How a stream ends that has shown all there was to show, or has said what was missing. */
    private static final Set<String> EXHAUSTED = Set.of(
            LogFrame.COMPLETE.reason(),
            LogEnd.NO_PODS.reason(),
            LogEnd.NO_SUCH_POD.reason(),
            LogEnd.NOT_STARTED.reason(),
            LogEnd.INCOMPLETE.reason());

    private final LogResponse reader;
    private final Function<String, Optional<LogChannel>> links;
    private final LastLinesStore archive;

    private LogLocation job;
    private LogQuery query;
    private LogChannel.@Nullable Stream stream;
    /** The attempt that is being read, or was last. */
    private @Nullable Attempt read;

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
            LastLinesStore archive) {
        this.job = job;
        this.query = query;
        this.reader = reader;
        this.links = links;
        this.archive = archive;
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

    /** Completes once it reads nothing from a worker. */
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
        if (stream != null && read != null) {
            if (job.stage() == Stage.ON_WORKER && !job.remark().isEmpty() && query.follows()) {
                say("The job is being stopped on cluster %s: %s".formatted(job.cluster(), job.remark()));
            }
            if (deleted || job.isPast(read)) {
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
            connect(links.apply(job.cluster()));
        }
    }

    private void connect(Optional<LogChannel> link) {
        String cluster = job.cluster();
        if (link.isEmpty()) {
            Problem why = new Problem(
                    OUT_OF_REACH, "Cluster %s is out of reach. Its WorkerCluster says why.".formatted(cluster));
            if (job.stage() == Stage.FINISHED) {
                conclude(why);
            } else {
                await(why);
            }

        } else if (link.get().streamCount() >= MAX_ON_A_LINK) {
            end(new Problem(
                    CROWDED,
                    "Cluster %s is sending %d logs, which is its limit. Try again later."
                            .formatted(cluster, MAX_ON_A_LINK)));
        } else {
            open(link.get());
        }
    }

    private void open(LogChannel link) {
        if (!lastNote.isEmpty()) {
            say("Attempt %d is on cluster %s.".formatted(job.attempt().number(), job.cluster()));
        }
        LogLocation opened = job;
        read = opened.attempt();
        LogQuery asked = job.isPast(read) ? query.without(LogQuery.FOLLOW) : query;
        LogChannel.Stream started = link.open(read, job.key().namespace(), asked, job.focus(), frame -> {
            gaveOutput |= !frame.data().isEmpty();
            return ending ? Future.succeededFuture() : reader.write(frame);
        });
        stream = started;
        started.ended().onSuccess(why -> {
            stream = null;
            streamEnded(opened, why);
        });
    }

    private void streamEnded(LogLocation opened, Problem why) {
        if (ending) {
            return;
        }
        boolean movedOn = !job.attempt().equals(opened.attempt());
        if (!EXHAUSTED.contains(why.reason())) {
            String hint = gaveOutput ? " The log is cut short here." : "";
            conclude(new Problem(why.reason(), inCluster(opened, why) + hint));
        } else if (query.follows() && (deleted || job.meta().deleting()) && job.stage() != Stage.FINISHED) {
            end(DELETED);
        } else if (query.follows() && movedOn) {
            earlierGap = LogEnd.INCOMPLETE.is(why) ? why : earlierGap;
            say("Attempt %d on cluster %s is over, and the job goes back to its queue."
                    .formatted(opened.attempt().number(), opened.cluster()));
            query = query.withoutTail();
            gaveOutput = false;
            step();
        } else {
            if (job.focus().failed() && !opened.focus().failed()) {
                say("The job has failed. Ask again, naming no pod, for the log of the one that failed first.");
            }
            conclude(why);
        }
    }

    private static String inCluster(LogLocation opened, Problem why) {
        return why.reason().equals(LogChannel.BROKEN)
                ? why.message()
                : "Cluster %s: %s".formatted(opened.cluster(), why.message());
    }

    /** Where the worker had nothing to give of a failed job, its last lines stand in. */
    private void conclude(Problem why) {
        if (why.equals(LogFrame.COMPLETE) || gaveOutput || job.stage() != Stage.FINISHED) {
            end(why);
        } else if (!job.focus().failed()) {
            end(explainAbsence(why, ""));
        } else {
            ending = true;
            archive.find(job)
                    .map(kept -> replay(kept, why))
                    .otherwise(failure -> new Problem(
                            "HubUnavailable", "The job's last lines cannot be read: " + Text.cause(failure)))
                    .onSuccess(reader::end);
        }
    }

    private Problem replay(Optional<LastLines> kept, Problem why) {
        if (kept.isEmpty()) {
            return explainAbsence(why, " No last lines were kept of it.");
        }
        if (!kept.get().answers(query)) {
            return explainAbsence(
                    why,
                    " Only the last lines of %s were kept.".formatted(kept.get().source()));
        }
        kept.get().frames(query).forEach(reader::write);
        return LogFrame.COMPLETE;
    }

    private Problem explainAbsence(Problem why, String more) {
        if (!LogEnd.NO_PODS.is(why)) {
            return new Problem(why.reason(), why.message() + more);
        }
        return LogEnd.GONE.problem(
                "The job has ended, and its pods on cluster %s are gone with their logs.%s See docs/logs.md on keeping them."
                        .formatted(job.cluster(), more));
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
