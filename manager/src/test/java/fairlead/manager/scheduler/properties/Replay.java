package fairlead.manager.scheduler.properties;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.flavorQuota;
import static fairlead.manager.scheduler.harness.QueueSpecs.group;
import static fairlead.manager.scheduler.harness.QueueSpecs.resource;
import static fairlead.manager.scheduler.harness.QueueSpecs.weight;

import fairlead.manager.scheduler.SchedulingCycle;
import fairlead.manager.scheduler.harness.FakeCluster;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.NominationInfo;
import fairlead.manager.scheduler.harness.QueueSpecs;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.properties.Load.Node;
import fairlead.manager.scheduler.properties.Load.Pods;
import fairlead.manager.scheduler.properties.Load.Quota;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Pricing;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Plays a scenario on the harness, and describes jobs and nominations as the loads that the properties judge. */
final class Replay extends SchedulerHarness {
    /**
     * The evictions that one decision made for one preemptor.
     *
     * @param evicted the loads of the victims, in the same order
     * @param staying the loads of all jobs that hold quota afterwards and are not leaving
     * @param alone whether no other job had a nomination. Nominations in the middle of a cycle cannot be read.
     */
    record Eviction(FakeJob preemptor, List<FakeJob> victims, List<Load> evicted, List<Load> staying, boolean alone) {}

    final Scenario scenario;
    final QuotaAuditor quota;

    /** The scenario's events and the scheduler's decisions, in their order. */
    final List<Object> history = new ArrayList<>();

    Consumer<Eviction> onEviction = eviction -> {};
    Consumer<SchedulingCycle.Result> onPlan = cycle -> {};

    /** Runs right after the commit of a cycle that an event has overtaken. */
    Consumer<Race> onRace = race -> {};

    boolean asksForReasons = true;

    private final Map<Node, Scenario.NodeSpec> nodes = new HashMap<>();
    private final Map<FakeJob, List<Scenario.PodSetSpec>> podSets = new HashMap<>();
    private final List<FakeJob> latestVictims = new ArrayList<>();

    Replay(Scenario scenario) {
        this.scenario = scenario;
        this.quota = new QuotaAuditor(scenario);
        configure(new SchedulerConfig(
                scenario.fairSharing() ? List.of(SchedulerConfig.Strategy.values()) : List.of(), Pricing.PLAIN, false));
        maxChangesPerCycle = scenario.pace().maxChangesPerCycle();
        quota.tenants.forEach(this::declare);
        for (int i = 0; i < scenario.fleet().size(); i++) {
            worker("w" + i);
            for (Scenario.NodeSpec node : scenario.fleet().get(i)) {
                addNode("w" + i, node);
            }
        }
    }

    /** Runs the check whenever the scheduler has settled after a burst of events. */
    Replay play(Consumer<Replay> check) {
        settle();
        Iterator<Scenario.Event> events = scenario.events().iterator();
        while (events.hasNext()) {
            apply(events.next());
            for (int i = 1; i < scenario.pace().eventsPerBurst() && events.hasNext(); i++) {
                onRace.accept(betweenPlanAndCommit(() -> apply(events.next())));
            }
            settle();
            check.accept(this);
        }
        return this;
    }

    Replay play() {
        return play(now -> {});
    }

    @Override
    public void settle() {
        if (asksForReasons) {
            super.settle();
        } else {
            runCycles();
        }
    }

    @Override
    public Optional<SchedulingCycle.Result> plan() {
        Optional<SchedulingCycle.Result> cycle = super.plan();
        cycle.ifPresent(onPlan);
        return cycle;
    }

    FreeRoom roomBeside(List<Load> loads) {
        return new FreeRoom(nodes).minus(loads);
    }

    /** The jobs that hold quota, victims included. */
    List<FakeJob> admitted() {
        return Stream.concat(jobsThatAre(State.DISPATCHED).stream(), jobsThatAre(State.LEAVING).stream())
                .toList();
    }

    List<Load> loads(List<FakeJob> admitted) {
        return admitted.stream().map(this::load).toList();
    }

    Load load(NominationInfo nomination) {
        return load(job(nomination.workload()), nomination.charges(), podSet -> {
            List<Node> held = new ArrayList<>();
            nomination
                    .podsByNode()
                    .getOrDefault(podSet, Map.of())
                    .forEach((node, pods) -> held.addAll(Collections.nCopies(
                            pods, new Node(nomination.cluster().orElseThrow(), node))));
            return held;
        });
    }

    /** The load that a waiting job would be, for each way to give its pod sets flavors. */
    List<Load> flavorAssignments(FakeJob job) {
        List<List<Pods>> assignments = List.of(List.of());
        for (Scenario.PodSetSpec spec : podSets.get(job)) {
            assignments = assignments.stream()
                    .flatMap(earlier -> Scenario.FLAVORS.stream()
                            .map(flavor -> Stream.concat(earlier.stream(), Stream.of(new Pods(spec, flavor, List.of())))
                                    .toList()))
                    .toList();
        }
        return assignments.stream().map(assignment -> Load.of(job, assignment)).toList();
    }

    @Override
    protected void beforeDecision(FakeJob job, Placement placement) {
        history.add(Map.entry(job.key, placement));
        if (placement instanceof Placement.Preempted) {
            latestVictims.add(job);
        } else if (!latestVictims.isEmpty()) {
            // The decision for a preemptor comes right after the decisions for its victims.
            onEviction.accept(new Eviction(
                    job,
                    List.copyOf(latestVictims),
                    loads(latestVictims),
                    loads(jobsThatAre(State.DISPATCHED)),
                    jobs.stream().filter(Replay::wasToldOfANomination).allMatch(job::equals)
                            && !anotherHoldsNodes(job)));
            latestVictims.clear();
        }
    }

    /** A hold that this very cycle has made keeps the preemptor off its nodes, and its owner has not been told yet. */
    private boolean anotherHoldsNodes(FakeJob preemptor) {
        return nominations().stream()
                .anyMatch(held -> !held.preempts()
                        && held.cluster().isPresent()
                        && !held.workload().equals(preemptor.key));
    }

    private static boolean wasToldOfANomination(FakeJob job) {
        return job.lastPlacement() instanceof Placement.Wait wait
                && Stream.of(" is kept for it.", " is held for it.")
                        .anyMatch(wait.why().message()::contains);
    }

    private Load load(FakeJob job) {
        Admission admission = job.lastAdmission();
        return load(
                job,
                admission.charges(),
                podSet -> job.boundPods().stream()
                        .filter(pod -> pod.podSet().name().equals(podSet))
                        .map(pod -> new Node(admission.worker().orElseThrow(), pod.node()))
                        .toList());
    }

    /** Takes only the flavors from the charges. The amounts are the scenario's. */
    private Load load(FakeJob job, List<Admission.Charge> charges, Function<String, List<Node>> nodesOfPodSet) {
        List<Pods> placed = new ArrayList<>();
        for (Scenario.PodSetSpec spec : podSets.get(job)) {
            Admission.Charge charge = charges.get(placed.size());
            placed.add(new Pods(spec, charge.flavors().get(QueueSpecs.GPU), nodesOfPodSet.apply(charge.podSet())));
        }
        return Load.of(job, placed);
    }

    private void apply(Scenario.Event event) {
        history.add(event);
        if (event instanceof Scenario.Submit job) {
            podSets.put(submit(request(job)), job.podSets());
        } else if (event instanceof Scenario.End end) {
            pick(jobsThatAre(end.job() % 4 == 3 ? State.WAITING : State.DISPATCHED), end.job())
                    .ifPresent(FakeJob::end);
        } else if (event instanceof Scenario.Leave leave) {
            pick(jobsThatAre(State.LEAVING), leave.victim()).ifPresent(FakeJob::leave);
        } else if (event instanceof Scenario.AddNode add) {
            // The report of the node also shows the pods that were bound before it.
            reportsLag = false;
            addNode("w" + add.cluster() % clusters.size(), add.node());
        } else if (event instanceof Scenario.FleetEvent fleetEvent) {
            switch (fleetEvent) {
                case HALF_AN_HOUR -> advanceClock(Duration.ofMinutes(30));
                case RESTART -> restart();
                case TOGGLE_LAG -> reportsLag = !reportsLag;
                case ALL_VICTIMS_LEAVE -> jobsThatAre(State.LEAVING).forEach(FakeJob::leave);
            }
        }
    }

    private JobRequest request(Scenario.Submit job) {
        JobRequest request = in("q" + job.queue() % scenario.queues().size()).priority(job.priority());
        for (int i = 0; i < job.podSets().size(); i++) {
            Scenario.PodSetSpec spec = job.podSets().get(i);
            request = (i == 0 ? request.pods(spec.count()) : request.andPods(spec.count()))
                    .requesting("{nvidia.com/gpu: %d, cpu: %d}".formatted(spec.gpus(), spec.cpus()));
        }
        return request;
    }

    private void addNode(String name, Scenario.NodeSpec node) {
        FakeCluster cluster = clusters.get(name);
        nodes.put(new Node(name, "n" + cluster.nodesNow().size()), node);
        cluster.nodes(
                1,
                "{nvidia.com/gpu: %d, cpu: %d}".formatted(node.gpus(), node.cpus()),
                "model: '%s'".formatted(node.flavor()));
    }

    private void declare(String name, Scenario.Tenant tenant) {
        String parent = quota.parents.get(name);
        String resourceGroup = group(Scenario.FLAVORS.stream()
                .map(flavor -> flavorQuota(
                        flavor,
                        Scenario.RESOURCES.stream()
                                .map(resource -> resourceQuota(
                                        resource, quota.limits(name, new Quota(flavor, resource)), parent != null))
                                .toArray(String[]::new)))
                .toArray(String[]::new));
        if (name.startsWith("c")) {
            cohort(name, resourceGroup, weight(tenant.weight()), "parentName: " + parent);
            return;
        }
        Scenario.Preemption preemption = tenant.preemption();
        queue(
                name,
                resourceGroup,
                weight(tenant.weight()),
                "cohortName: " + parent,
                tenant.strictFifo() ? STRICT : "{}",
                "preemption: {withinClusterQueue: %s, reclaimWithinCohort: %s}"
                        .formatted(preemption.withinQueue(), preemption.reclaim()),
                preemption.threshold() < 0 || scenario.fairSharing()
                        ? "{}"
                        : "preemption: {borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: %d}}"
                                .formatted(preemption.threshold()));
    }

    private static String resourceQuota(String resource, Scenario.Limits limits, boolean hasParent) {
        IntFunction<Integer> limit = amount -> hasParent && amount != Scenario.NO_LIMIT ? amount : null;
        return resource(
                resource,
                limits.nominal(),
                "borrowingLimit: " + limit.apply(limits.borrowing()),
                "lendingLimit: " + limit.apply(limits.lending()));
    }

    private static Optional<FakeJob> pick(List<FakeJob> candidates, int index) {
        return candidates.isEmpty() ? Optional.empty() : Optional.of(candidates.get(index % candidates.size()));
    }
}
