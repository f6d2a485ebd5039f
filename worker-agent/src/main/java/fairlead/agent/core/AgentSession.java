package fairlead.agent.core;

import fairlead.agent.core.Connectivity.WatchStatus;
import fairlead.agent.core.cluster.PatchRights;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.devices.WorkerDevices;
import fairlead.agent.core.review.Reviewer;
import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.devices.DeviceTypes;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.AccessReview;
import fairlead.api.kube.Change;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One unbroken hold on a worker's Lease. The session decides when the agent may act on the worker, and whether the
 * manager gets an inventory, deltas or a report of trouble. Its driver starts the watches only once the Lease is held, so
 * they show everything that an earlier agent did. A session can outlast several connections to the manager.
 */
public final class AgentSession {
    /**
     * What the driver must do. Calls and exchanges are sent under the Lease. A call is answered through {@link #replied}, an exchange through its handler, each access
     * review through {@link #reviewed}, and each query through {@link #answered}.
     */
    public record Decisions(
            List<Call> calls,
            List<Exchange> exchanges,
            List<AccessReview> reviews,
            List<Reviewer.Query> queries,
            List<Message> messages) {}

    /** What the connected manager has been told. */
    private sealed interface Link {
        record Detached() implements Link {}

        record NeedsInventory() implements Link {}

        record Reporting() implements Link {}

        record Troubled(Problem problem) implements Link {}
    }

    private final String origin;
    private final AgentCore core;
    private final PatchRights patchRights = new PatchRights();
    private JobKinds kinds;
    private List<ResourceType> servedTypes = List.of();
    private long epoch;
    private Link link = new Link.Detached();
    /** Whether every watch has had its first list. A kind that is added later holds nothing up. */
    private boolean synced;

    private Instant lastHealthy;
    private Instant relistsTrustedUntil = Instant.MIN;
    private Instant namespacesTrustedUntil = Instant.MIN;
    private Instant limitsTrustedUntil = Instant.MIN;

    /** {@code requestTimeout} is how long after it was sent a write can still take effect. */
    public AgentSession(Message.Welcome welcome, JobKinds kinds, Duration requestTimeout, Instant now) {
        this.origin = welcome.origin();
        this.epoch = welcome.epoch();
        this.kinds = kinds;
        this.core = new AgentCore(origin, kinds, requestTimeout);
        this.lastHealthy = now;
    }

    /** Whether a new connection can continue this session, and so skip the lists. */
    public boolean canResume(Message.Welcome welcome) {
        return origin.equals(welcome.origin()) && welcome.epoch() >= epoch;
    }

    /** The epoch of the latest leader that this session has served. */
    public long epoch() {
        return epoch;
    }

    public boolean isSynced() {
        return synced;
    }

    /** Why the manager cannot use this worker now. */
    public Optional<String> notReady() {
        if (link instanceof Link.Troubled troubled) {
            return Optional.of(troubled.problem().message());
        }
        return link instanceof Link.Reporting ? Optional.empty() : Optional.of("Starting.");
    }

    public void attach(Message.Hello hello, Message.Welcome welcome) {
        core.setKubernetesVersion(hello.kubernetesVersion());
        core.setManagerReviews(welcome.reviews());
        epoch = welcome.epoch();
        link = new Link.NeedsInventory();
    }

    /** Returns whether a manager was attached. */
    public boolean detach() {
        boolean wasAttached = !(link instanceof Link.Detached);
        link = new Link.Detached();
        return wasAttached;
    }

    public JobKinds kinds() {
        return kinds;
    }

    public void setKinds(JobKinds known) {
        kinds = known;
        core.setKinds(known);
    }

    /** An order that comes before the lists are complete is dropped. The manager repeats it after the inventory. */
    public void obey(Message order) {
        if (synced) {
            core.obey(order);
        }
    }

    public void observe(Change change) {
        core.observe(change);
    }

    public void observeCopy(Change change) {
        core.observeCopy(change);
    }

    public void observeFailedPod(Change change) {
        core.observeFailedPod(change);
    }

    /** The types of which the objects with this hub's label must be watched, for {@link #observeFollowed}. */
    public List<ResourceType> followedTypes() {
        Stream<ResourceType> templates =
                Stream.of(DeviceTypes.TEMPLATE).filter(any -> devices().sight() instanceof WorkerDevices.Sight.Clear);
        return synced
                ? Stream.concat(core.followed().watchedTypes().stream(), templates)
                        .toList()
                : List.of();
    }

    public WorkerDevices devices() {
        return core.reviewer().devices();
    }

    public void observeFollowed(Change change) {
        core.followed().observe(change);
    }

    /** Whether the worker's owner is known to allow exec or port-forward. */
    public boolean allows(String feature) {
        return synced && core.limits().areKnown() && !core.limits().refuses(feature);
    }

    public Optional<String> copyUid(Attempt attempt) {
        return core.copyUid(attempt);
    }

    public void replied(Call call, Reply reply, Instant now) {
        patchRights.noteReply(call.request(), reply);
        core.replied(call, reply, now);
    }

    public void reviewed(AccessReview review, Reply reply, Instant now) {
        patchRights.reviewed(review.type(), reply, now);
    }

    public void answered(Reviewer.Query query, Reply reply) {
        core.reviewer().replied(query, reply);
    }

    /** Call every {@link Timeouts#TICK}. {@code support} is the state of the watches of copies. */
    public void tick(Connectivity connectivity, KindSupport support, Instant now) {
        servedTypes = kinds.all().stream()
                .filter(kind -> support.served().contains(kind.name()))
                .map(JobKind::type)
                .toList();
        core.setPatchable(patchRights.granted());
        boolean ungates = patchRights.granted().contains(ResourceType.POD);
        if (core.setSupport(support.withUnguarded(patchRights.deniedAmong(servedTypes))
                        .withFeature(KindSupport.SLICES, ungates)
                        .withFeature(KindSupport.RESIZING, true)
                        .withFeature(KindSupport.INHERITING, true)
                        .withFeature(KindSupport.AUTOSCALING, ungates))
                && link instanceof Link.Reporting) {
            link = new Link.NeedsInventory();
        }
        boolean auxiliaryWatchesHaveAnswered = trackAuxiliaryWatches(connectivity, now);
        synced = synced
                || (connectivity.nodes().listed()
                        && connectivity.pods().listed()
                        && auxiliaryWatchesHaveAnswered
                        && !(devices().sight() instanceof WorkerDevices.Sight.Listing)
                        && kinds.all().stream()
                                .map(JobKind::name)
                                .allMatch(kind ->
                                        support.sees(kind) || support.faults().containsKey(kind))
                        && patchRights.areKnownFor(servedTypes));
        core.tick();
        core.reviewer().tick(now);
    }

    /** Call after each burst of events. */
    public Decisions decide(Connectivity connectivity, Instant now) {
        boolean mayAct = synced && connectivity.leaseTrouble().isEmpty();
        List<Call> calls = mayAct ? core.takeCalls(now) : List.of();
        List<Exchange> exchanges = mayAct ? core.takeExchanges(link instanceof Link.Reporting, now) : List.of();
        List<Reviewer.Query> queries = core.reviewer().takeQueries(now);
        return new Decisions(
                calls, exchanges, patchRights.takeReviews(toPatch(), now), queries, takeMessages(connectivity, now));
    }

    /**
     * Running copies depend on neither the namespaces nor the owner's limits, so a fault in those watches does not put
     * the worker out of reach. Returns whether both watches have either listed or failed.
     */
    private boolean trackAuxiliaryWatches(Connectivity connectivity, Instant now) {
        WatchStatus namespaces = connectivity.namespaces();
        WatchStatus limits = connectivity.ownerLimits();
        namespacesTrustedUntil = trustedUntil(namespaces, namespacesTrustedUntil, now);
        limitsTrustedUntil = trustedUntil(limits, limitsTrustedUntil, now);
        boolean seesNamespaces = now.isBefore(namespacesTrustedUntil);
        boolean seesLimits = now.isBefore(limitsTrustedUntil);
        core.setNamespacesWatched(seesNamespaces);
        core.setLimitsStale(
                seesLimits ? Optional.empty() : limits.trouble().or(() -> Optional.of("they are being listed")));
        return (seesNamespaces || namespaces.trouble().isPresent())
                && (seesLimits || limits.trouble().isPresent());
    }

    /** Copies are patched for their finalizer, and pods to lift their gates. */
    private List<ResourceType> toPatch() {
        return Stream.concat(servedTypes.stream(), Stream.of(ResourceType.POD)).toList();
    }

    private static Instant trustedUntil(WatchStatus watch, Instant earlier, Instant now) {
        return watch.listed() && watch.open() ? now.plus(Timeouts.WATCH_GAP) : earlier;
    }

    private List<Message> takeMessages(Connectivity connectivity, Instant now) {
        if (connectivity.nodes().open() && connectivity.pods().open()) {
            relistsTrustedUntil = now.plus(Timeouts.RELIST);
        }
        Problem problem = findProblem(connectivity, now).orElse(null);
        if (problem == null) {
            lastHealthy = now;
        }
        // While the link is congested, changes merge in the core instead of piling up in a buffer.
        if (link instanceof Link.Detached || connectivity.linkCongested()) {
            return List.of();
        }
        if (problem == null) {
            return takeReports();
        }
        boolean isLasting =
                connectivity.missingPermissions().isPresent() || now.isAfter(lastHealthy.plus(Timeouts.WATCH_GAP));
        if (!isLasting || link.equals(new Link.Troubled(problem))) {
            return List.of();
        }
        link = new Link.Troubled(problem);
        return List.of(new Message.Trouble(problem));
    }

    private List<Message> takeReports() {
        if (link instanceof Link.Reporting) {
            List<Message> answers = core.reviewer().takeMessages();
            return Stream.of(
                            core.takeNamespaces().stream(),
                            core.takeDelta().stream(),
                            answers.stream(),
                            core.followed().takeMessages().stream())
                    .<Message>flatMap(messages -> messages)
                    .toList();
        }
        // The manager treats a copy that is missing from an inventory as lost, so every copy needs a report first.
        if (core.hasResultInDoubt()) {
            return List.of();
        }
        link = new Link.Reporting();
        return List.of(core.takeInventory());
    }

    /**
     * An API server makes a watch that has fallen far behind list again. While that list advances, the view is no worse than that
     * of a lagging watch, and no stop is proved from it. An inventory still waits for the list to end.
     */
    private WatchStatus unlessRelisting(WatchStatus watch, Instant now) {
        return watch.listing() && link instanceof Link.Reporting && now.isBefore(relistsTrustedUntil)
                ? WatchStatus.OPEN
                : watch;
    }

    private Optional<Problem> findProblem(Connectivity connectivity, Instant now) {
        WatchStatus nodes = unlessRelisting(connectivity.nodes(), now);
        WatchStatus pods = unlessRelisting(connectivity.pods(), now);
        return connectivity
                .missingPermissions()
                .or(() -> connectivity
                        .leaseTrouble()
                        .map(why -> new Problem("LeaseNotHeld", "The agent may not act on the worker. " + why + ".")))
                .or(() -> nodes.trouble()
                        .or(pods::trouble)
                        .map(why -> new Problem(
                                "WatchBroken", "The agent cannot see the worker: " + why + ". Check its API server.")))
                .or(() -> synced && nodes.open() && pods.open()
                        ? Optional.empty()
                        : Optional.of(new Problem("Connecting", "The agent is reading the worker.")));
    }
}
