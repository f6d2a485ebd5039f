package fairlead.manager.core.workloads;

import fairlead.api.InvalidInputException;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.PodHealth;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Milestone;
import fairlead.manager.core.effects.WorkloadLabels;
import fairlead.manager.core.ledger.Ledger;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.FollowedObjects;
import fairlead.manager.core.workers.OpenReviews;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.lifecycle.Lifecycle;
import fairlead.manager.lifecycle.ReconcileInput;
import fairlead.manager.lifecycle.WorkloadPhase;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.JobReview;
import fairlead.manager.lifecycle.model.SchedulerAnswer;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.GrowthKeys;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Gathers each workload's input, asks its {@link Lifecycle} what to do, and turns the answer into effects. */
public final class WorkloadReconciler {
    private final WorkloadCache cache;
    private final WorkerRegistry workers;
    private final ClusterCircuitBreaker breaker;
    private final OpenReviews reviews;
    private final FollowedObjects followed;
    private final Ledger ledger;
    private final HubNodes hubNodes;
    private final WorkloadSlices slices;
    private final Consumer<Effect> effects;
    private final HubPods hubPods = new HubPods();
    private final HubPodEnds podEnds = new HubPodEnds();
    private final HubGates gates = new HubGates();

    public WorkloadReconciler(
            WorkloadCache cache,
            WorkerRegistry workers,
            ClusterCircuitBreaker breaker,
            OpenReviews reviews,
            FollowedObjects followed,
            Ledger ledger,
            HubNodes hubNodes,
            Consumer<Effect> effects) {
        this.hubNodes = hubNodes;
        this.slices = new WorkloadSlices(cache);
        this.ledger = ledger;
        this.followed = followed;
        this.reviews = reviews;
        this.cache = cache;
        this.workers = workers;
        this.breaker = breaker;
        this.effects = effects;
    }

    /** Returns false if the request was not for the gate of an elastic job's pod. */
    public boolean gateLifted(Request request, Reply reply, Instant now) {
        Optional<String> workloadUid = gates.replied(request, reply, now);
        workloadUid.ifPresent(cache::revisitWorkload);
        return workloadUid.isPresent();
    }

    public void podFailed(Change change) {
        podEnds.apply(change).ifPresent(cache::revisitWorkload);
    }

    public void podChanged(Change change) {
        podEnds.apply(change).ifPresent(cache::revisitWorkload);
        hubPods.apply(change).ifPresent(cache::revisitWorkload);
        gates.apply(change, hubPods.workloadUidOf(change.key())).ifPresent(cache::revisitWorkload);
    }

    /** The input for these objects as a new leader would see it. Changes nothing. */
    public ReconcileInput preview(
            ObjectKey key, @Nullable HubJob job, @Nullable HubWorkload workload, QueueCatalog catalog, Instant now) {
        WorkloadEntry fresh = new WorkloadEntry(key, Long.MAX_VALUE, cache.compactor);
        fresh.job.replace(job);
        fresh.workload.replace(workload);
        return input(fresh, ExpectedNodes.NONE, catalog, now);
    }

    /** Brings the workload's clocks and its assumed admission up to date, and passes on its claims, each with its key. */
    public void updateClaims(ObjectKey key, QueueCatalog catalog, Instant now, BiConsumer<ObjectKey, Claim> claims) {
        WorkloadEntry entry = cache.get(key);
        Lifecycle lifecycle = update(entry, ExpectedNodes.NONE, catalog, now);
        Claim claim = lifecycle.claim();
        claims.accept(key, claim);
        entry.claimGrowth(lifecycle.growthClaims(claim), claims);
        entry.queuedPriority = claim instanceof Claim.Pending queued
                ? OptionalInt.of(queued.rank().priority())
                : OptionalInt.empty();
        keepReviewOpen(entry, claim, now);
        followed.use(key, entry.job(), entry.workload());
    }

    public Optional<JobReview> reviewOf(WorkloadEntry entry) {
        HubJob job = entry.job();
        HubWorkload workload = entry.workload();
        return job == null || workload == null
                ? Optional.empty()
                : Optional.of(new JobReview(job, workload, followed.following(job)));
    }

    /** A workload needs its review while it waits, and so does the forecast while its worker has pods to bind. */
    private void keepReviewOpen(WorkloadEntry entry, Claim claim, Instant now) {
        Optional<String> binding =
                claim instanceof Claim.Reserved held && !held.unbound().isEmpty()
                        ? held.admission().worker()
                        : Optional.empty();
        Optional<JobReview> review = binding.isPresent()
                        || !entry.growing.isEmpty()
                        || PendingWorkload.of(entry.key, claim).isPresent()
                ? reviewOf(entry)
                : Optional.empty();
        Optional<String> id = review.map(JobReview::id);
        reviews.use(entry.key, id);
        // A standby has no reviewers, and would note every job that ever ran as waiting for an answer.
        if (id.isPresent()
                && binding.filter(reviews.book().reviewers()::contains).isPresent()
                && reviews.book().of(id.get()).of(binding.get()).isEmpty()) {
            reviews.ask(entry.key, review.orElseThrow(), List.of(binding.get()), now);
        }
    }

    /** Does nothing if the job has changed since, which makes the workload due anyway. */
    public void askForReview(ObjectKey claim, Placement.AwaitReview needed, Instant now) {
        ObjectKey key = GrowthKeys.workloadOf(claim);
        cache.find(key)
                .flatMap(this::reviewOf)
                .filter(review -> review.id().equals(needed.review()))
                .ifPresent(review -> reviews.ask(key, review, needed.clusters(), now));
    }

    /** Takes in a decision of the scheduler, and returns whether the workload needs to be reconciled for it. */
    public boolean place(ObjectKey claim, Placement decision) {
        ObjectKey key = GrowthKeys.workloadOf(claim);
        Optional<String> growing = GrowthKeys.podSetOf(claim);
        WorkloadEntry entry = cache.get(key);
        if (decision instanceof Placement.Preempted victim) {
            labels(entry).ifPresent(labels -> {
                String reason = victim.why().reason();
                effects.accept(new Milestone.Preempted(labels, reason, victim.forQueue()));
                // The victim's own condition names the preemptor only if both are in the same namespace.
                if (!victim.forWorkload().namespace().equals(key.namespace())) {
                    effects.accept(labels.log("Preempted", reason, "Makes way for Workload " + victim.forWorkload()));
                }
            });
        }
        boolean wasAwaitingReview =
                growing.map(entry.growth::of).orElse(entry.answer).placement() instanceof Placement.AwaitReview;
        if (wasAwaitingReview || decision instanceof Placement.AwaitReview) {
            // Its claim changes without any event on the hub.
            cache.touch(key);
        }
        return growing.map(podSet -> entry.placeGrowth(podSet, decision)).orElseGet(() -> entry.place(decision));
    }

    /**
     * Takes the workload's next step.
     *
     * @param permit says whether a workload without quota may write why it waits now
     */
    public void reconcile(
            ObjectKey key, ExpectedNodes expectedNodes, BooleanSupplier permit, QueueCatalog catalog, Instant now) {
        WorkloadEntry entry = cache.get(key);
        Lifecycle lifecycle = update(entry, expectedNodes, catalog, now);
        entry.milestones.advance(lifecycle.input()).forEach(effects);
        recordWorkerHealth(lifecycle.phase(), now);
        hubNodes.ungate(entry);
        entry.writer.takeLateEvent().ifPresent(event -> record(entry, event, catalog, now));
        lifecycle.phase().warning().ifPresent(warning -> warnOnce(entry, warning, lifecycle.input()));

        settleHeldEvent(entry, lifecycle.input());
        Step step = ledger.admit(lifecycle.input(), nextStep(entry, lifecycle));
        // An agent that cannot watch the job's kind would take the pods for all that there is of the attempt.
        if (step instanceof Step.Order order && !(lifecycle.input().copy() instanceof CopyState.OutOfReach)) {
            send(entry, order);
        }
        Optional<Instant> gatesDue = liftGates(entry, lifecycle);
        boolean awaitsAdmission = entry.answer.assumed().isPresent()
                || entry.isResizing(step, lifecycle.input())
                || entry.admission().filter(held -> !held.awaitsChecks()).isEmpty();
        entry.writer
                .begin(step, awaitsAdmission, permit, now)
                .ifPresent(request -> effects.accept(entry.toWrite(request)));

        Stream<Instant> ownAlarms = Stream.of(
                        entry.writer.alarm(), entry.heldEvent.map(WorkloadEntry.HeldEvent::due), gatesDue)
                .flatMap(Optional::stream);
        cache.reindex(entry, Stream.concat(ownAlarms, lifecycle.alarms()));
    }

    public void replied(ObjectKey key, Reply reply, ReferencedObjects references, QueueCatalog catalog, Instant now) {
        WorkloadEntry entry = cache.touch(key);
        cache.answered(reply);
        WorkloadWriter.Outcome outcome = entry.replied(reply, references, now);
        cache.pair(entry);
        outcome.warning()
                .flatMap(why -> JobEvent.warning(cache.sourceOf(entry), entry.workload(), why))
                .or(outcome::event)
                .ifPresent(event -> record(entry, event, catalog, now));
    }

    private Lifecycle update(WorkloadEntry entry, ExpectedNodes expectedNodes, QueueCatalog catalog, Instant now) {
        hubNodes.follow(entry);
        slices.follow(entry);
        ReconcileInput input = input(entry, expectedNodes, catalog, now);
        entry.answer = input.answer();
        entry.growth = input.growth();
        entry.observations = input.observations();
        return Lifecycle.of(input);
    }

    private ReconcileInput input(WorkloadEntry entry, ExpectedNodes expectedNodes, QueueCatalog catalog, Instant now) {
        HubWorkload workload = entry.workload();
        WorkloadSource source = slices.addTo(cache.sourceOf(entry), entry.key);
        CopyState copy = workload != null && workload.destination() instanceof Destination.Worker worker
                ? workers.copyState(worker.name(), workload.attempt(), workload.kind())
                : new CopyState.Absent();
        PodHealth health =
                copy instanceof CopyState.Reported reported ? reported.report().health() : hubPods.healthOf(workload);
        UnaryOperator<SchedulerAnswer> current = answer -> answer.afterReviews(review ->
                        reviews.isAwaited(review.review(), review.clusters().get(0)))
                .stillValid(workload, catalog, entry.writer.isWriting());
        List<ReconcileInput.HubPod> pods = workload == null ? List.of() : hubPods.of(workload);
        return new ReconcileInput(
                entry.key,
                source,
                workload,
                current.apply(entry.answer),
                entry.growth.map((podSet, answer) -> current.apply(answer)),
                expectedNodes,
                reviews.book(),
                followed.following(entry.job()),
                copy,
                workers.orphans().earlierRunsOf(entry.job()),
                pods,
                workload == null ? List.of() : podEnds.of(workload),
                gates.heldAmong(entry.key.namespace(), pods),
                hubNodes.roomOf(entry),
                entry.observations.after(source, workload, copy, health, now),
                breaker.avoidedBy(entry.key.namespace()),
                entry.writer.trouble(),
                entry.arrival,
                catalog,
                now);
    }

    /** Returns when to try again, if a gate could not be lifted. */
    private Optional<Instant> liftGates(WorkloadEntry entry, Lifecycle lifecycle) {
        ReconcileInput input = lifecycle.input();
        return lifecycle.podCountsOnHub().flatMap(counts -> {
            String uid = Objects.requireNonNull(input.workload()).attempt().workloadUid();
            gates.release(uid, counts, input.now()).forEach(request -> effects.accept(new Effect.Write(request, null)));
            gates.lastingFailure(uid)
                    .flatMap(why -> JobEvent.warning(input.source(), input.workload(), why))
                    .ifPresent(event -> warnOnce(entry, event, input));
            return gates.alarm(uid, input.now());
        });
    }

    /** Passes on what an attempt's end says about its worker. */
    private void recordWorkerHealth(WorkloadPhase phase, Instant now) {
        if (phase instanceof WorkloadPhase.StoppingOnWorker stopping) {
            workers.avoidPools(stopping.copy().cluster(), stopping.copy().slowPools(), now);
        } else if (phase instanceof WorkloadPhase.Ended ended
                && ended.input().copy() instanceof CopyState.Reported reported) {
            HubWorkload workload = ended.workload();
            Duration ranFor = Duration.between(workload.conditions().since(HubWorkload.ADMITTED), reported.since());
            breaker.recordEnd(workload, ended.outcome().succeeded(), ranFor, now);
        }
    }

    /** A CRD need not validate what it stores, and one malformed job must not stop all the others. */
    private Step nextStep(WorkloadEntry entry, Lifecycle lifecycle) {
        ReconcileInput input = lifecycle.input();
        try {
            Step planned = lifecycle.next();
            return entry.writer
                    .lastingFailure(planned, input.now())
                    .map(failure -> lifecycle.phase().afterLastingFailure(planned, failure))
                    .orElse(planned);
        } catch (InvalidInputException | JacksonException malformed) {
            String text = "Fairlead cannot go on with this job: %s. Delete it, and create it mended.";
            Problem why = new Problem("Unreadable", text.formatted(Text.cause(malformed)));
            JobEvent.warning(input.source(), input.workload(), why).ifPresent(event -> warnOnce(entry, event, input));
            return Step.none();
        }
    }

    private void send(WorkloadEntry entry, Step.Order order) {
        workers.find(order.cluster()).ifPresent(worker -> {
            if (worker.session != null && entry.markSent(order.message(), worker.inventory)) {
                effects.accept(new Effect.Send(worker.session.id(), order.message()));
            }
        });
    }

    private void warnOnce(WorkloadEntry entry, JobEvent warning, ReconcileInput input) {
        if (entry.markWarned(warning.what())) {
            record(entry, warning, input.catalog(), input.now());
        }
    }

    private void record(WorkloadEntry entry, JobEvent event, QueueCatalog catalog, Instant now) {
        if (event.kind() != JobEvent.Kind.EVICTION) {
            Problem what = event.what();
            effects.accept(new Effect.Log(
                    "%s %s: %s".formatted(event.type().kind(), event.object().key(), what.message()),
                    labels(entry).map(known -> known.fields(what.reason(), "")).orElse(Map.of())));
        }
        // The hub refuses to create anything in a namespace that is being deleted.
        if (catalog.isTerminating(entry.key.namespace())) {
            entry.heldEvent = Optional.empty();
            return;
        }
        sendHeldEvent(entry);
        if (event.kind() == JobEvent.Kind.DISPATCH) {
            entry.heldEvent = Optional.of(
                    new WorkloadEntry.HeldEvent(event.toRequest(now), now.plus(Timeouts.RUNNING_STATUS_DEBOUNCE)));
        } else {
            effects.accept(new Effect.Write(event.toRequest(now), null));
        }
    }

    private void settleHeldEvent(WorkloadEntry entry, ReconcileInput input) {
        entry.heldEvent.ifPresent(held -> {
            if (input.source().isDeleted()
                    || input.source()
                            .outcome()
                            .filter(JobKind.Outcome::succeeded)
                            .isPresent()) {
                entry.heldEvent = Optional.empty();
            } else if (input.hasPassed(held.due())) {
                sendHeldEvent(entry);
            }
        });
    }

    private void sendHeldEvent(WorkloadEntry entry) {
        entry.heldEvent.ifPresent(held -> effects.accept(new Effect.Write(held.event(), null)));
        entry.heldEvent = Optional.empty();
    }

    private Optional<WorkloadLabels> labels(WorkloadEntry entry) {
        return Optional.ofNullable(entry.workload())
                .map(workload -> new WorkloadLabels(cache.sourceOf(entry), workload));
    }
}
