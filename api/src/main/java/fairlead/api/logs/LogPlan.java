package fairlead.api.logs;

import fairlead.api.Problem;
import fairlead.api.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which containers of one attempt to read, what to tell the reader meanwhile, and when the log is over. Its caller
 * lists the pods and does the reading. Not thread-safe.
 */
public final class LogPlan {
    /** The most containers that one log follows at a time. */
    public static final int MAX_SOURCES = 64;

    /** A log closes before the pod's status shows the exit. If the status lags more than this, the log was cut off. */
    private static final Duration STATUS_LAG = Duration.ofSeconds(30);

    /** The notes come first, then the sources to open, and then perhaps the end. */
    public record Step(List<String> notes, List<LogSource> open, Optional<Problem> end) {}

    private record Run(String podUid, String container, int number) {
        static Run of(LogPod pod, LogPod.Container container) {
            return new Run(pod.uid(), container.name(), container.run());
        }

        boolean isOfSameContainer(Run other) {
            return podUid.equals(other.podUid) && container.equals(other.container);
        }
    }

    private final LogQuery query;
    private final LogFocus focus;
    private final DefaultPodChooser chooser;
    private final Set<Run> opened = new HashSet<>();
    private final Map<LogSource, Run> reading = new HashMap<>();
    private final Map<Run, Instant> endedAt = new HashMap<>();
    /** The sources that have a log which has not been read to its end. */
    private final Set<String> unread = new TreeSet<>();

    private final List<String> notes = new ArrayList<>();
    /** The containers that already had a log when the caller asked. {@code tailLines} applies only to these. */
    private @Nullable Set<Run> existing;

    private @Nullable Problem failure;
    private String lastWait = "";

    public LogPlan(LogQuery query, LogFocus focus) {
        this.query = query;
        this.focus = focus;
        this.chooser = new DefaultPodChooser(focus);
    }

    /** How long to wait before listing pods again, which grows with the size of the list. */
    public static Duration pause(int pods) {
        return Duration.ofMillis(500 + 20L * pods);
    }

    /** The fault of a source whose pod has been deleted. The log continues with the other sources. */
    public static Problem gone(LogSource source) {
        return LogEnd.POD_GONE.problem("%s was deleted before its log could be read.".formatted(source));
    }

    public static Problem brokeOff(Object subject, Throwable cause) {
        return LogEnd.BROKEN.problem("The log of %s broke off: %s.".formatted(subject, Text.cause(cause)));
    }

    /** Whether a newer list of pods could change anything before a source closes. */
    public boolean wantsPods() {
        return reading.isEmpty() || query.hasManySources();
    }

    /**
     * What to do now that these pods have been listed, or a source has closed.
     *
     * @param last whether no more pods will come: the caller does not follow, or the attempt ended before the list
     * @param room how many more sources the caller can open; a log with no open source may always open one
     */
    public Step next(List<LogPod> pods, boolean last, int room, Instant listedAt) {
        if (existing == null) {
            existing = pods.stream()
                    .flatMap(pod -> pod.containers().stream()
                            .filter(LogPod.Container::hasLog)
                            .map(container -> Run.of(pod, container)))
                    .collect(Collectors.toSet());
        }
        List<LogPod> chosen = choose(pods, last);
        List<LogSource> open = new ArrayList<>();
        List<String> unstarted = new ArrayList<>();
        int limit = query.follows() ? Math.max(1, Math.min(MAX_SOURCES, reading.size() + room)) : 1;
        boolean backlog = false;
        for (LogPod pod : chosen) {
            for (LogPod.Container container : containers(pod)) {
                Run run = Run.of(pod, container);
                LogSource source = source(pod, container, last);
                if (!container.hasLog()) {
                    unstarted.add("%s (%s)".formatted(source, container.obstacle()));
                } else if (opened.contains(run)) {
                    detectTruncation(run, source, container.running() && !pod.deleting(), listedAt);
                } else if (reading.size() < limit && !isReading(run)) {
                    begin(run, source, pod, pods);
                    open.add(source);
                } else {
                    unread.add(source.toString());
                    backlog = true;
                }
            }
        }
        Optional<Problem> end = Optional.ofNullable(failure).or(() -> lacksContainer(chosen));
        boolean namedPodIsOver = query.get(LogQuery.POD).isPresent()
                && (chosen.isEmpty() ? !opened.isEmpty() : chosen.get(0).finished());
        if (end.isEmpty() && reading.isEmpty() && (last || namedPodIsOver)) {
            end = Optional.of(conclude(pods, unstarted));
        } else if (end.isEmpty() && query.follows()) {
            noteWait(backlog && reading.size() >= limit ? crowded() : awaited(pods, chosen, unstarted));
        }
        Step step = new Step(List.copyOf(notes), end.isPresent() ? List.of() : open, end);
        notes.clear();
        return step;
    }

    /** A source has been read to its end, or has failed. Call {@link #next} afterwards. */
    public void closed(LogSource source, Optional<Problem> fault, Instant now) {
        Run run = reading.remove(source);
        if (fault.isEmpty()) {
            unread.remove(source.toString());
            if (run != null
                    && "true".equals(source.parameters().get(LogQuery.FOLLOW))
                    && query.get(LogQuery.LIMIT_BYTES).isEmpty()) {
                endedAt.put(run, now);
            }
        } else {
            fail(source, fault.get());
        }
    }

    /** With several sources a failure is only noted, so that one dead node does not end the whole log. */
    private void fail(LogSource source, Problem fault) {
        unread.add(source.toString());
        if (LogEnd.POD_GONE.is(fault) || (query.hasManySources() && !LogEnd.FORBIDDEN.is(fault))) {
            notes.add(fault.message());
        } else {
            failure = fault;
        }
    }

    private List<LogPod> choose(List<LogPod> pods, boolean last) {
        if (query.is(LogQuery.ALL_PODS)) {
            return pods.stream()
                    .sorted(Comparator.comparing(LogPod::podSet)
                            .thenComparingInt(LogPod::index)
                            .thenComparing(LogPod::created)
                            .thenComparing(LogPod::name))
                    .toList();
        }
        Optional<String> named = query.get(LogQuery.POD);
        if (named.isPresent()) {
            return pods.stream().filter(pod -> pod.name().equals(named.get())).toList();
        }
        Optional<LogPod> current = chooser.among(pods, !last);
        boolean spent = reading.isEmpty()
                && current.map(pod -> pod.finished() && isRead(pod)).orElse(true);
        return (spent ? chooser.replacement(pods).or(() -> current) : current)
                .stream().toList();
    }

    private List<LogPod.Container> containers(LogPod pod) {
        if (query.is(LogQuery.ALL_CONTAINERS)) {
            return pod.containers();
        }
        Optional<LogPod.Container> main = pod.container(pod.main());
        // An init container that fails keeps the main container from ever having a log.
        Optional<LogPod.Container> cause = pod.firstFailure()
                .filter(failed -> (focus.failed() && !query.is(LogQuery.ALL_PODS))
                        || (failed.init() && main.stream().noneMatch(LogPod.Container::hasLog)));
        return query.get(LogQuery.CONTAINER).map(pod::container).orElse(cause.or(() -> main)).stream()
                .toList();
    }

    private boolean isRead(LogPod pod) {
        return containers(pod).stream()
                .allMatch(container -> !container.hasLog() || opened.contains(Run.of(pod, container)));
    }

    /** Whether any run of this container is open. A restarted container's runs are read in order. */
    private boolean isReading(Run run) {
        return reading.values().stream().anyMatch(run::isOfSameContainer);
    }

    private LogSource source(LogPod pod, LogPod.Container container, boolean last) {
        LogQuery own = existing != null && existing.contains(Run.of(pod, container)) ? query : query.withoutTail();
        return new LogSource(
                pod.name(), pod.uid(), container.name(), own.forContainer(container.name(), !last), query.layout());
    }

    private void begin(Run run, LogSource source, LogPod pod, List<LogPod> pods) {
        boolean byDefault =
                !query.is(LogQuery.ALL_PODS) && query.get(LogQuery.POD).isEmpty();
        boolean restarted = opened.stream().anyMatch(run::isOfSameContainer);
        if (restarted) {
            notes.add("%s has restarted; this is its run %d.".formatted(source, run.number() + 1));
        } else if (byDefault && chooser.show(pod, pods) && (pods.size() > 1 || !opened.isEmpty())) {
            notes.add("Showing %s. The job has %d pod%s; see --pod and --all-pods."
                    .formatted(source, pods.size(), pods.size() == 1 ? "" : "s"));
        } else if (!query.hasManySources()
                && query.get(LogQuery.CONTAINER).isEmpty()
                && pod.containers().size() > 1) {
            notes.add("Showing %s. The pod's containers are %s.".formatted(source, containerNames(List.of(pod))));
        }
        opened.add(run);
        reading.put(source, run);
        lastWait = "";
    }

    private void detectTruncation(Run run, LogSource source, boolean stillRuns, Instant listedAt) {
        Instant ended = endedAt.get(run);
        if (ended != null && stillRuns && listedAt.isAfter(ended.plus(STATUS_LAG))) {
            endedAt.remove(run);
            fail(source, LogEnd.BROKEN.problem("The log of %s was closed while the container runs.".formatted(source)));
        }
    }

    private Optional<Problem> lacksContainer(List<LogPod> chosen) {
        // When all pods are followed, a pod that has the container may still be created.
        boolean mayCome = query.follows() && query.is(LogQuery.ALL_PODS);
        return query.get(LogQuery.CONTAINER)
                .filter(name -> !mayCome
                        && !chosen.isEmpty()
                        && chosen.stream().allMatch(pod -> pod.container(name).isEmpty()))
                .map(name -> LogEnd.NO_SUCH_CONTAINER.problem("Pod %s has no container %s. Choose from %s."
                        .formatted(chosen.get(0).name(), name, containerNames(chosen))));
    }

    private Problem conclude(List<LogPod> pods, List<String> unstarted) {
        if (!unread.isEmpty()) {
            return LogEnd.INCOMPLETE.problem("Output is missing from %s.".formatted(Text.few(unread, ", ")));
        }
        String noLog = "No container has started in %s.".formatted(Text.few(unstarted, ", "));
        if (!opened.isEmpty()) {
            if (!unstarted.isEmpty()) {
                notes.add(noLog);
            }
            return LogFrame.COMPLETE;
        }
        if (!unstarted.isEmpty()) {
            return LogEnd.NOT_STARTED.problem(noLog);
        }
        if (pods.isEmpty()) {
            return LogEnd.NO_PODS.problem("The job has no pods.");
        }
        return query.get(LogQuery.POD)
                .map(name -> LogEnd.NO_SUCH_POD.problem(
                        "The job has no pod %s. Its pods are %s.".formatted(name, podNames(pods))))
                .orElseGet(() -> LogEnd.NO_SUCH_CONTAINER.problem(
                        "No pod has that container. Choose from %s.".formatted(containerNames(pods))));
    }

    private String awaited(List<LogPod> pods, List<LogPod> chosen, List<String> unstarted) {
        if (!reading.isEmpty()) {
            return "";
        }
        if (!unstarted.isEmpty()) {
            return "Waiting for %s.".formatted(unstarted.get(0));
        }
        if (!opened.isEmpty() || !chosen.isEmpty()) {
            return "";
        }
        String which = query.get(LogQuery.POD).map(name -> "pod " + name).orElse("a pod of set " + focus.podSet());
        return pods.isEmpty()
                ? "Waiting for the job's first pod."
                : "Waiting for %s. So far the job has %s.".formatted(which, podNames(pods));
    }

    private String crowded() {
        return query.hasManySources()
                ? "Not all containers can be followed at once. The others follow as these end; see --pod."
                : "";
    }

    private void noteWait(String wait) {
        if (!wait.isEmpty() && !wait.equals(lastWait)) {
            lastWait = wait;
            notes.add(wait);
        }
    }

    private static String podNames(List<LogPod> pods) {
        return Text.few(pods.stream().map(LogPod::name).sorted().toList(), ", ");
    }

    private static String containerNames(List<LogPod> pods) {
        return pods.stream()
                .flatMap(pod -> pod.containers().stream())
                .map(LogPod.Container::name)
                .distinct()
                .collect(Collectors.joining(", "));
    }
}
