package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.worker.Link;
import fairlead.manager.core.Event;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.OrphanedCopy;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the manager knows of one registered cluster and its one session. */
public final class Worker {
    public record Session(long id, Link link, Message.Hello hello) {}

    private static final Problem NEVER_HEARD = new Problem(
            "NotConnected",
            "No agent has dialled in, and no kubeconfig is in use. Start an agent, or add a MultiKueueCluster.");

    public final String name;
    final Map<Attempt, CopyState.Reported> reports = new LinkedHashMap<>();
    public final Map<Event.Probe, Event.Probed> probes = new EnumMap<>(Event.Probe.class);
    /** Attempts on the worker that the hub has no record of. They outlast a session. */
    public final Map<Attempt, OrphanedCopy> strays = new LinkedHashMap<>();

    /** Pools that have failed to grow, and until when they are avoided. */
    public final Map<String, Instant> slowPools = new TreeMap<>();

    /** The metadata of its WorkerCluster. */
    Meta registration = Meta.of(Json.object());

    /** Whether this manager has seen all that it holds from this hub, at some time. */
    boolean straysAreKnown;

    public WorkerProfile profile = WorkerProfile.PLAIN;
    Set<String> namespaces = Set.of();
    public String clusterId = "";
    public KindSupport kinds = KindSupport.NONE;

    public @Nullable Session session;
    /** Numbers the inventory that the reports rest on; zero while nobody vouches for the worker. */
    public long inventory;

    @Nullable
    Problem trouble;

    /** A refusal of credentials or rights since the worker went out of reach. Only its return clears this. */
    public @Nullable Problem denial;

    public Link lastLink = Link.NONE;

    public boolean hadAgent;

    @Nullable
    OutageTimer absence;

    /** How long its agent has not dialled in, whether or not its kubeconfig stands in. */
    @Nullable
    OutageTimer agentAbsence;

    /** The attempts that its WorkerCluster lists as lost, by their ids. */
    Set<String> lostAttempts = Set.of();

    /** Those of them that are being taken off the list. They count as unlisted, since the watch may not show that yet. */
    final Set<String> retracted = new HashSet<>();

    private boolean overdue;

    public Worker(String name) {
        this.name = name;
    }

    /** The origin that its WorkerCluster says its copies bear, or the empty string. */
    String origin() {
        return registration.annotations().getOrDefault(Names.ORIGIN_ANNOTATION, "");
    }

    public boolean isReachable() {
        return inventory != 0;
    }

    /** Returns whether the worker has just been away for too long to be expected back. */
    boolean tick(Instant now) {
        boolean wasOverdue = overdue;
        overdue = absence != null && !absence.isBrief();
        slowPools.values().removeIf(until -> !now.isBefore(until));
        return overdue && !wasOverdue;
    }

    boolean isExpected() {
        return !overdue && !profile.givenUp();
    }

    public boolean hasAgent() {
        return session != null && session.link() == Link.AGENT;
    }

    /** While the worker is in reach over one link, a refusal on the other link keeps nobody from it. */
    void noteFault(Problem fault) {
        if (!isReachable() && AccessDenials.isDenial(fault)) {
            denial = fault;
        }
    }

    /** A kubeconfig that was refused at its last use counts too, since an agent may have hidden that until now. */
    boolean isDenied() {
        Event.Probed kubeconfig = probes.get(Event.Probe.KUBECONFIG);
        return denial != null
                || (kubeconfig != null && !kubeconfig.passed() && AccessDenials.isDenial(kubeconfig.detail()));
    }

    void lose(Problem why) {
        inventory = 0;
        trouble = why;
        reports.clear();
        noteFault(why);
    }

    void record(AttemptReport report, Instant now) {
        CopyState.Reported before = reports.get(report.attempt());
        boolean unchanged = before != null
                && before.report().phase() == report.phase()
                && before.report().stalled() == report.stalled()
                && before.report().lacking() == report.lacking();
        reports.put(
                report.attempt(), new CopyState.Reported(report, before != null && unchanged ? before.since() : now));
    }

    /** A loss counts for an attempt only once it is noted on the hub, where it outlives the attempt's Workload. */
    CopyState sighting(Attempt attempt, String kind, CopyState.Loss loss) {
        if (!isReachable()) {
            boolean isNoted = lostAttempts.contains(attempt.id()) && !retracted.contains(attempt.id());
            // The full message may name a Secret or other objects in namespaces that the job's readers may not see.
            String reason = whyUnreachable().reason();
            Problem why =
                    new Problem(reason, "Its WorkerCluster gives the reason %s, and the details.".formatted(reason));
            return new CopyState.OutOfReach(
                    CopyState.Cause.DISCONNECTED, why, isExpected(), isNoted ? loss : CopyState.Loss.NONE);
        }
        if (!kinds.sees(kind)) {
            return new CopyState.OutOfReach(
                    CopyState.Cause.KIND_NOT_WATCHED,
                    new Problem(
                            "KindNotWatched",
                            "Its agent cannot see jobs of kind %s: %s."
                                    .formatted(kind, kinds.faults().getOrDefault(kind, "it has not listed them"))),
                    false,
                    CopyState.Loss.NONE);
        }
        CopyState.Reported reported = reports.get(attempt);
        return reported == null ? new CopyState.Absent() : reported;
    }

    /** Without a session, a broken kubeconfig says more than how the last session ended. */
    public Problem whyUnreachable() {
        Event.Probed kubeconfig = probes.get(Event.Probe.KUBECONFIG);
        if (session == null && kubeconfig != null && !kubeconfig.passed()) {
            return kubeconfig.detail();
        }
        return trouble == null ? NEVER_HEARD : trouble;
    }

    public ClusterInfo site() {
        String closed = !isReachable()
                ? "is out of reach (%s; see its WorkerCluster)"
                        .formatted(whyUnreachable().reason())
                : profile.givenUp()
                        ? "is given up"
                        : profile.drainDeadline().isPresent()
                                ? "is being drained"
                                : profile.cordoned() ? "is cordoned" : "";

        ClusterInfo.Contact contact = isReachable()
                ? ClusterInfo.Contact.IN_REACH
                : isExpected() ? ClusterInfo.Contact.EXPECTED : ClusterInfo.Contact.LOST;
        return new ClusterInfo(
                name,
                profile.cost(),
                profile.labels(),
                kinds.served(),
                kinds.resumable(),
                namespaces,
                profile.pools(),
                new TreeSet<>(slowPools.keySet()),
                contact,
                Optional.of(closed).filter(why -> !why.isEmpty()));
    }
}
