package fairlead.agent.core;

import fairlead.agent.core.attempt.AttemptReconciler;
import fairlead.agent.core.attempt.WorkerContext;
import fairlead.agent.core.cluster.ActiveNamespaces;
import fairlead.agent.core.cluster.NodeUsage;
import fairlead.agent.core.cluster.OwnerLimits;
import fairlead.agent.core.copy.Copy;
import fairlead.agent.core.fields.FieldSupport;
import fairlead.agent.core.pods.PodInfo;
import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that the agent knows of its worker. It starts empty under each hold of the Lease and is filled by the
 * watches; nothing in it must survive a crash. Not thread-safe.
 */
public final class AgentCore {
    private static final int MAX_IN_FLIGHT = 16;
    /** Counted apart, so that reading events never delays a create or a delete. */
    private static final int MAX_SEARCHES = 4;

    private static final int MAX_TOMBSTONES = 10_000;

    private final String origin;

    private final WorkerContext facilities;

    private final NodeUsage ledger = new NodeUsage();
    private final ActiveNamespaces namespaces = new ActiveNamespaces();
    private final OwnerLimits limits = new OwnerLimits();
    private final Map<ObjectKey, PodInfo> pods = new HashMap<>();
    private final Map<Attempt, AttemptReconciler> runs = new LinkedHashMap<>();
    private final Map<String, Attempt> attemptByCopyUid = new HashMap<>();
    /** Attempts confirmed gone, with what they deleted, so that neither a repeated order nor a late event revives one. */
    private final Map<Attempt, Set<String>> tombstones = new LinkedHashMap<>();

    private final Set<Attempt> toDecide = new LinkedHashSet<>();
    private final Set<Attempt> toReport = new LinkedHashSet<>();
    private final Map<Attempt, AttemptReport> reported = new HashMap<>();
    private JobKinds kinds;
    private KindSupport support;
    private KindSupport offered;
    private Set<ResourceType> patchable = Set.of();
    private int inFlight;
    private int searches;

    /** {@code requestTimeout} is how long after it was sent a write can still take effect */
    public AgentCore(String origin, JobKinds kinds, Duration requestTimeout) {
        this.origin = origin;
        this.kinds = kinds;
        this.support = KindSupport.serving(kinds.names());
        this.offered = support;
        this.facilities = new WorkerContext(
                origin, requestTimeout, this::servedKinds, type -> patchable.contains(type), new FieldSupport());
    }

    /** The kinds that the agent's account may patch. Only their copies get the {@link ResultFinalizer}. */
    public void setPatchable(Set<ResourceType> types) {
        patchable = types;
    }

    public void setKubernetesVersion(String gitVersion) {
        facilities.fields().setVersion(gitVersion);
    }

    public void setKinds(JobKinds known) {
        kinds = known;
    }

    /** Returns whether this is news, which only a new inventory can tell. */
    public boolean setSupport(KindSupport latest) {
        support = latest;
        boolean isNews = !offer().equals(offered);
        offered = offer();
        return isNews;
    }

    /** Whether every namespace has been observed, and changes still arrive. Until then none are reported. */
    public void setNamespacesInView(boolean inView) {
        namespaces.setInView(inView);
    }

    /** Why the {@link OwnerLimits} that were observed may be out of date, if they may. No new copy is taken meanwhile. */
    public void setLimitsOutOfView(Optional<String> why) {
        limits.setOutOfView(why);
    }

    public void observe(Change change) {
        if (change.type().equals(OwnerLimits.TYPE)) {
            limits.observe(change);
        } else if (change instanceof Change.Stored stored) {
            stored(stored.type(), stored.object());
        } else if (change instanceof Change.Deleted deleted) {
            deleted(deleted);
        }
    }

    /** Takes a change to one of this hub's failed pods, which the other watch sees only as deleted. */
    public void observeFailedPod(Change change) {
        if (change instanceof Change.Stored pod) {
            existing(Attempt.of(Meta.of(pod.object()).labels(), origin).orElse(null))
                    .ifPresent(run -> run.podFailed(pod.object()));
        }
    }

    public void obey(Message order) {
        if (order instanceof Message.Assign assign) {
            assign(assign);
            reported.remove(assign.attempt());
        } else if (order instanceof Message.Remove remove) {
            AttemptReconciler run = run(remove.attempt(), remove.namespace());
            run.remove(remove.keepResult());
            run.handOver(remove.storedProgress());
            reported.remove(remove.attempt());
        } else if (order instanceof Message.Release release) {
            existing(release.attempt()).ifPresent(AttemptReconciler::release);
        }
    }

    public void replied(Call call, Reply reply, Instant now) {
        if (call.isSearch()) {
            searches--;
            existing(call.attempt()).ifPresent(run -> run.searched(reply));
            return;
        }
        inFlight--;
        run(call.attempt(), call.request().key().namespace()).replied(reply, now);
    }

    /** Call about once a second: retries and look-ups fall due with time alone. */
    public void tick() {
        runs.forEach((attempt, run) -> {
            if (!run.isAtRest()) {
                toDecide.add(attempt);
            }
        });
    }

    /** The requests to send now. Each must be answered through {@link #replied}. */
    public List<Call> takeCalls(Instant now) {
        List<Call> calls = new ArrayList<>();
        for (Iterator<Attempt> due = toDecide.iterator(); due.hasNext() && inFlight < MAX_IN_FLIGHT; ) {
            Attempt attempt = due.next();
            due.remove();
            Optional<AttemptReconciler> run = Optional.ofNullable(runs.get(attempt));
            // What another attempt's dry run has shown may refuse this one's copy, with no request of its own.
            // Likewise a removal may find without a request that no pod can come.
            run.filter(each -> each.isCreating() || each.isBeingRemoved()).ifPresent(each -> toReport.add(attempt));
            run.flatMap(each -> each.next(now)).ifPresent(request -> {
                calls.add(new Call(attempt, request));
                inFlight++;
            });
            run.filter(each -> searches < MAX_SEARCHES)
                    .flatMap(each -> each.nextSearch(now))
                    .ifPresent(request -> {
                        calls.add(new Call(attempt, request));
                        searches++;
                    });
        }
        return calls;
    }

    public Message.Inventory takeInventory() {
        reported.clear();
        toReport.addAll(runs.keySet());
        return new Message.Inventory(offer(), ledger.takeAll(), takeReports(), namespaces.takeAll());
    }

    /** The namespaces, if they differ from those last taken here or in an inventory. */
    public Optional<Message.Namespaces> takeNamespaces() {
        return namespaces.takeChange().map(Message.Namespaces::new);
    }

    /** What changed since the last delta or inventory. Changes merge until they are taken. */
    public Optional<Message.Delta> takeDelta() {
        NodeUsage.Changes changes = ledger.takeChanges();
        List<AttemptReport> reports = takeReports();
        return changes.nodes().isEmpty() && changes.removed().isEmpty() && reports.isEmpty()
                ? Optional.empty()
                : Optional.of(new Message.Delta(changes.nodes(), changes.removed(), reports));
    }

    private List<AttemptReport> takeReports() {
        List<AttemptReport> reports = new ArrayList<>();
        for (Attempt attempt : toReport) {
            AttemptReconciler run = Objects.requireNonNull(runs.get(attempt));
            AttemptReport report = run.report();
            if (!report.equals(reported.put(attempt, report))) {
                reports.add(report);
            }
            if (run.isGone()) {
                bury(attempt, run);
            }
        }
        toReport.clear();
        return reports;
    }

    private void bury(Attempt attempt, AttemptReconciler run) {
        runs.remove(attempt);
        reported.remove(attempt);
        tombstones.computeIfAbsent(attempt, first -> new HashSet<>()).addAll(run.deletedUids());
        if (tombstones.size() > MAX_TOMBSTONES) {
            tombstones.remove(tombstones.keySet().iterator().next());
        }
    }

    private void assign(Message.Assign assign) {
        boolean isNew = !runs.containsKey(assign.attempt()) && !tombstones.containsKey(assign.attempt());
        String namespace = ObjectKey.of(assign.job()).namespace();
        AttemptReconciler run = run(assign.attempt(), namespace);
        run.startFrom(assign.progress());
        if (!isNew) {
            return;
        }
        try {
            kinds.ofObject(assign.job())
                    .filter(kind -> support.served().contains(kind.name()))
                    .ifPresentOrElse(
                            kind -> limits.refusal(kind.type(), namespace)
                                    .ifPresentOrElse(run::reject, () -> run.assign(kind, assign.job())),
                            () -> run.reject("it does not serve this kind of job. Install its CRD there."));
        } catch (InvalidInputException | JacksonException unreadable) {
            run.reject("its agent cannot read the job: " + Text.cause(unreadable));
        }
    }

    private void stored(ResourceType type, ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        if (type.equals(ResourceType.NODE)) {
            NodeInfo.parse(object).ifPresentOrElse(ledger::put, () -> ledger.remove(key.name()));
        } else if (type.equals(ResourceType.NAMESPACE)) {
            namespaces.stored(object);
        } else if (type.equals(ResourceType.POD)) {
            podChanged(key, PodInfo.isFinished(object) ? null : PodInfo.parse(object, origin));
        } else {
            kinds.of(type).ifPresent(kind -> copyStored(new Copy(kind, Meta.of(object), object)));
        }
    }

    private void deleted(Change.Deleted deleted) {
        if (deleted.type().equals(ResourceType.NODE)) {
            ledger.remove(deleted.key().name());
        } else if (deleted.type().equals(ResourceType.NAMESPACE)) {
            namespaces.deleted(deleted.key().name());
        } else if (deleted.type().equals(ResourceType.POD)) {
            podChanged(deleted.key(), null);
        } else {
            existing(attemptByCopyUid.remove(deleted.uid())).ifPresent(run -> run.copyDeleted(deleted.uid()));
        }
    }

    private void copyStored(Copy copy) {
        Meta meta = copy.meta();
        Copies.attemptOf(copy.kind(), meta, origin)
                .filter(attempt -> !tombstones.getOrDefault(attempt, Set.of()).contains(meta.uid()))
                .ifPresent(attempt -> {
                    attemptByCopyUid.put(meta.uid(), attempt);
                    run(attempt, meta.key().namespace()).copyStored(copy);
                });
    }

    private void podChanged(ObjectKey key, @Nullable PodInfo after) {
        // Most changes to other people's pods alter nothing kept here, and a new copy would only grow the heap.
        if (after != null && after.attempt() == null && after.equals(pods.get(key))) {
            return;
        }
        PodInfo before = after == null ? pods.remove(key) : pods.put(key, after);
        ledger.podChanged(before, after);
        if (before != null && (after == null || !Objects.equals(before.attempt(), after.attempt()))) {
            existing(before.attempt()).ifPresent(run -> run.podGone(key));
        }
        if (after != null && after.attempt() != null) {
            run(after.attempt(), key.namespace())
                    .podStored(after, before == null || !before.uid().equals(after.uid()));
        }
    }

    /** What the manager is told of each kind. */
    private KindSupport offer() {
        return support.resuming(servedKinds().stream()
                .filter(kind -> kind.carriesProgress() && patchable.contains(kind.type()))
                .map(JobKind::name)
                .toList());
    }

    private List<JobKind> servedKinds() {
        return kinds.all().stream()
                .filter(kind -> support.served().contains(kind.name()))
                .toList();
    }

    private Optional<AttemptReconciler> existing(@Nullable Attempt attempt) {
        return attempt != null && runs.containsKey(attempt) ? Optional.of(run(attempt, "")) : Optional.empty();
    }

    /** The attempt's run, which the caller is about to change. */
    private AttemptReconciler run(Attempt attempt, String namespace) {
        toDecide.add(attempt);
        toReport.add(attempt);
        AttemptReconciler run =
                runs.computeIfAbsent(attempt, first -> new AttemptReconciler(attempt, namespace, facilities));
        // GONE is final. The manager does not repeat its order for whatever a lagging watch shows afterwards.
        if (tombstones.containsKey(attempt)) {
            run.remove(false);
        }
        return run;
    }
}
