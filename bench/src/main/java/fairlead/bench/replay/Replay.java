package fairlead.bench.replay;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.worker.PlacementRules;
import fairlead.bench.scale.JobMix;
import fairlead.bench.scale.SimulatedCluster;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.SchedulingCycle;
import fairlead.manager.scheduler.estimate.RunTimes;
import fairlead.manager.scheduler.estimate.StartEstimate;
import fairlead.manager.scheduler.estimate.StartEstimates;
import fairlead.manager.scheduler.estimate.StartEstimator;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Occupancy;
import fairlead.manager.scheduler.workload.Placement;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import fairlead.manager.scheduler.workload.Rank;
import fairlead.manager.scheduler.workload.TimeLimit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Plays the hub and the agents for the real scheduler, until every job of a trace has run to its end. */
final class Replay {
    /** Everything in a trace happens at a multiple of this, so no GPU waits for the clock. */
    private static final Duration TICK = Duration.ofSeconds(30);

    /** Kubernetes' default. A victim keeps its GPUs for so long, and they do not count as busy. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(30);

    private static final Duration CHECKPOINT_EVERY = Duration.ofHours(1);
    private static final Duration SAMPLE_IDLE_EVERY = Duration.ofMinutes(10);
    /** Seldom, since each survey plays the whole queue through. The period makes it fall on every time of day. */
    private static final Duration SURVEY_EVERY = Duration.ofHours(11);

    /** One job in so many asks for its start as soon as it finds that it must wait. */
    private static final int ONE_ASKS_IN = 5;

    /** Without backfill nearly every job waits, and in a far longer queue. */
    private static final int ONE_ASKS_WITHOUT_BACKFILL_IN = 100;

    private static final Duration LONGEST_DRAIN = Duration.ofDays(60);
    private static final int MAX_CYCLES_PER_TICK = 1_000;

    /** A job from when it joins its queue, with the work that it has left. */
    private record Turn(TraceJob job, Instant queued, Duration work, int evictions, Optional<String> lastCluster) {}

    /** A start estimate for a job that has yet to start. */
    private record Told(Outcome.Occasion occasion, Instant at, Optional<Instant> expected) {}

    private record Run(Turn turn, Instant started, Fleet.Binding binding) {}

    private final Trace trace;
    private final Fleet fleet;
    private final QueueCatalog catalog;
    private final Scheduler scheduler;
    private final Map<Instant, List<Runnable>> events = new HashMap<>();
    private final Map<Integer, PodSet> podsByGpus = new HashMap<>();
    private final Map<ObjectKey, Turn> waiting = new HashMap<>();
    private final Map<ObjectKey, Run> running = new HashMap<>();
    private final Map<ObjectKey, List<Told>> told = new HashMap<>();
    private final List<ObjectKey> asking = new ArrayList<>();
    private final List<Outcome.Attempt> attempts = new ArrayList<>();
    private final List<Outcome.Estimate> estimates = new ArrayList<>();
    private final List<Outcome.Idle> idle = new ArrayList<>();
    private Instant now = Trace.START;
    private int finished;

    private Replay(Trace trace, Fleet fleet, SchedulerConfig config) {
        this.trace = trace;
        this.fleet = fleet;
        catalog = fleet.catalog();
        scheduler = new Scheduler(config);
        scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        fleet.clusters().forEach(this::register);
    }

    /** Throws if the scheduler passes a quota or a node's room, never comes to rest, or leaves a job waiting for good. */
    static Outcome of(Trace trace, List<Fleet.Shape> clusters, SchedulerConfig config) {
        Replay replay = new Replay(trace, new Fleet(clusters), config);
        replay.run();
        return new Outcome(trace, Fleet.gpusOf(clusters), replay.attempts, replay.estimates, replay.idle);
    }

    private void run() {
        for (TraceJob job : trace.jobs()) {
            at(job.submitted(), () -> submit(job));
        }
        for (; finished < trace.jobs().size(); now = now.plus(TICK)) {
            if (now.isAfter(trace.until().plus(LONGEST_DRAIN))) {
                throw new IllegalStateException("%d jobs still wait %d days after the last was submitted."
                        .formatted(waiting.size(), LONGEST_DRAIN.toDays()));
            }
            scheduler.setTime(now);
            Optional.ofNullable(events.remove(now)).ifPresent(due -> due.forEach(Runnable::run));
            schedule();
            estimateAtSubmission();
            if (isTimeFor(SAMPLE_IDLE_EVERY)) {
                idle.add(idleGpus());
            }
            if (isTimeFor(SURVEY_EVERY)) {
                survey();
            }
        }
    }

    /** Runs cycles of the manager's length until the scheduler has nothing more to do. */
    private void schedule() {
        for (int cycles = 0; cycles < MAX_CYCLES_PER_TICK; cycles++) {
            Optional<SchedulingCycle> cycle = scheduler.startCycle(Thresholds.MAX_CHANGES_PER_CYCLE);
            if (cycle.isEmpty()) {
                return;
            }
            carryOut(scheduler.commit(cycle.get().run()));
        }
        throw new IllegalStateException("The scheduler has run %d cycles at %s.".formatted(MAX_CYCLES_PER_TICK, now));
    }

    private void carryOut(List<Scheduler.Decision> decisions) {
        // As in the manager, a cycle's assignments all leave before any agent answers.
        Map<ObjectKey, ExpectedNodes> expected = new HashMap<>();
        decisions.forEach(decision -> expected.computeIfAbsent(decision.workload(), scheduler::expectedNodesOf));
        for (Scheduler.Decision decision : decisions) {
            ObjectKey key = decision.workload();
            if (decision.placement() instanceof Placement.Dispatch dispatch) {
                start(key, dispatch.reservation(), expected.getOrDefault(key, ExpectedNodes.NONE));
            } else if (decision.placement() instanceof Placement.Preempted) {
                evict(key);
            }
        }
    }

    private void submit(TraceJob job) {
        enqueue(new Turn(job, now, job.length(), 0, Optional.empty()));
        int oneAsksIn = scheduler.snapshot().config().backfill() ? ONE_ASKS_IN : ONE_ASKS_WITHOUT_BACKFILL_IN;
        if (trace.measures(now) && job.number() % oneAsksIn == 0) {
            asking.add(job.key());
        }
    }

    private void enqueue(Turn turn) {
        TraceJob job = turn.job();
        String queue = job.team().queue();
        PlacementRules rules = catalog.clusterQueue(queue).found().orElseThrow().placement();
        waiting.put(job.key(), turn);
        scheduler.setClaim(
                job.key(),
                new Claim.Pending(
                        new Rank(job.priority(), job.submitted(), job.number(), queue),
                        now,
                        new Claim.Requirements(
                                queue,
                                JobMix.KIND.name(),
                                queue,
                                "unreviewed",
                                List.of(podsOf(job)),
                                Optional.empty(),
                                false,
                                turn.lastCluster().map(rules::returningTo).orElse(rules),
                                PreemptionLimit.afterBeingPreempted(turn.evictions()),
                                Map.of()),
                        timeLimitOf(turn)));
    }

    /** The time to stop is the lifecycle's. A victim states a new limit for the work that it has left, which no real job does. */
    private static TimeLimit timeLimitOf(Turn turn) {
        return new TimeLimit(
                Optional.of(turn.job().timeLimitFor(turn.work())),
                GRACE_PERIOD
                        .plus(Timeouts.STOP_MARGIN)
                        .plus(Timeouts.STOP_MARGIN_PER_POD.multipliedBy(
                                turn.job().pods())));
    }

    private void start(ObjectKey key, Claim.Reserved reserved, ExpectedNodes expected) {
        Turn turn = Objects.requireNonNull(waiting.remove(key), "a job that waits");
        for (Told each : Objects.requireNonNullElse(told.remove(key), List.<Told>of())) {
            estimates.add(new Outcome.Estimate(each.occasion(), turn.queued(), each.at(), each.expected(), now));
        }
        PodSet pods = podsOf(turn.job());
        Fleet.Binding binding = fleet.bind(
                turn.job(),
                reserved.admission().worker().orElseThrow(),
                pods,
                expected.hosts().getOrDefault(pods.name(), List.of()));
        Run run = new Run(turn, now, binding);
        running.put(key, run);
        report(binding);
        scheduler.setClaim(
                key,
                new Claim.Reserved(
                        reserved.admission(),
                        List.of(),
                        new Occupancy(
                                        key.name(),
                                        reserved.occupancy().rank(),
                                        now,
                                        Occupancy.State.RUNNING,
                                        binding.byNode())
                                .started(now, timeLimitOf(turn))));
        at(now.plus(turn.work()), () -> {
            if (running.remove(key, run)) {
                record(run, Optional.empty());
                release(run);
                finished++;
            }
        });
    }

    private void evict(ObjectKey key) {
        Run run = Objects.requireNonNull(running.remove(key), "a job that runs");
        Duration ran = Duration.between(run.started(), now);
        Duration saved = CHECKPOINT_EVERY.multipliedBy(ran.dividedBy(CHECKPOINT_EVERY));
        record(run, Optional.of(ran.minus(saved)));
        // If the same cycle had admitted the victim, start() has just reported it as running.
        scheduler.setClaim(
                key,
                scheduler.snapshot().admitted().get(key).orElseThrow().claim().leaving());
        Turn last = run.turn();
        at(now.plus(GRACE_PERIOD), () -> {
            release(run);
            enqueue(new Turn(
                    last.job(),
                    now,
                    last.work().minus(saved),
                    last.evictions() + 1,
                    Optional.of(run.binding().cluster().name())));
        });
    }

    private void record(Run run, Optional<Duration> lost) {
        attempts.add(new Outcome.Attempt(run.turn().job(), run.turn().queued(), run.started(), now, lost));
    }

    private void release(Run run) {
        fleet.release(run.turn().job(), run.binding());
        report(run.binding());
        scheduler.setClaim(run.turn().job().key(), new Claim.None());
    }

    private void report(Fleet.Binding changed) {
        SimulatedCluster cluster = changed.cluster();
        scheduler.updateNodes(cluster.name(), cluster.nodes(changed.byNode().keySet()), List.of());
    }

    private void survey() {
        StartEstimates answers = StartEstimator.ofAll(scheduler.snapshot(), RunTimes.UNKNOWN);
        waiting.keySet().forEach(key -> tell(key, Outcome.Occasion.SURVEY, answers.of(key)));
    }

    /** A job that has started at once is not asked about, since its estimate could not be wrong. */
    private void estimateAtSubmission() {
        Snapshot snapshot = scheduler.snapshot();
        for (ObjectKey key : asking) {
            snapshot.pending()
                    .get(key)
                    .map(entry -> StartEstimator.of(snapshot, entry.workload(), RunTimes.UNKNOWN))
                    .ifPresent(answer -> tell(key, Outcome.Occasion.SUBMISSION, answer));
        }
        asking.clear();
    }

    private void tell(ObjectKey key, Outcome.Occasion occasion, StartEstimate answer) {
        told.computeIfAbsent(key, any -> new ArrayList<>()).add(new Told(occasion, now, answer.time()));
    }

    private Outcome.Idle idleGpus() {
        Set<String> held = scheduler.snapshot().nominations().all().stream()
                .map(Nomination::fit)
                .flatMap(Optional::stream)
                .flatMap(fit -> fit.nodes().nodes().stream())
                .collect(Collectors.toSet());
        long onHeld = 0;
        long onOthers = 0;
        for (SimulatedCluster cluster : fleet.clusters()) {
            for (NodeInfo node : cluster.nodes()) {
                if (held.contains(node.name())) {
                    onHeld += node.free().get(Fleet.GPU);
                } else {
                    onOthers += node.free().get(Fleet.GPU);
                }
            }
        }
        return new Outcome.Idle(onHeld, onOthers);
    }

    private void register(SimulatedCluster cluster) {
        scheduler.setCluster(cluster.info(catalog.worker(cluster.name())));
        scheduler.replaceNodes(cluster.name(), cluster.nodes());
    }

    private PodSet podsOf(TraceJob job) {
        return podsByGpus.computeIfAbsent(job.gpus(), gpus -> {
            ObjectNode template = Json.object();
            template.withArray("/spec/containers")
                    .addObject()
                    .withObject("/resources/limits")
                    .put(Fleet.GPU, job.gpusEach());
            return PodSet.parse("main", job.pods(), template);
        });
    }

    private boolean isTimeFor(Duration period) {
        return trace.measures(now) && Duration.between(trace.from(), now).toMillis() % period.toMillis() == 0;
    }

    private void at(Instant time, Runnable event) {
        events.computeIfAbsent(time, any -> new ArrayList<>()).add(event);
    }
}
