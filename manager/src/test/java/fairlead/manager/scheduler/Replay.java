package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.STRICT;
import static fairlead.manager.scheduler.Specs.flavorQuota;
import static fairlead.manager.scheduler.Specs.group;
import static fairlead.manager.scheduler.Specs.resource;
import static fairlead.manager.scheduler.Specs.weight;

import fairlead.manager.scheduler.Auditor.Load;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Pricing;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Plays a scenario on a simulation, and keeps what the properties judge. */
final class Replay extends Simulation {
    /**
     * One job's evictions.
     *
     * @param staying all that hold quota afterwards and are not leaving
     * @param alone whether nothing was set aside for any other job, which the auditor could not know of
     */
    record Eviction(
            SimulatedJob preemptor,
            List<SimulatedJob> victims,
            List<Load> evicted,
            List<Load> staying,
            boolean alone,
            Auditor auditor) {}

    final Auditor auditor;
    final List<String> log = new ArrayList<>();
    Consumer<Eviction> onEviction = eviction -> {};

    private final Scenario scenario;
    private final Map<SimulatedJob, Scenario.Submit> submitted = new HashMap<>();
    private final List<SimulatedJob> latestVictims = new ArrayList<>();

    Replay(Scenario scenario) {
        this.scenario = scenario;
        this.auditor = new Auditor(scenario);
        configure(new SchedulerConfig(
                scenario.fair() ? List.of(SchedulerConfig.Strategy.values()) : List.of(), Pricing.PLAIN, false));
        auditor.tenants.forEach(this::declare);
        for (int i = 0; i < scenario.fleet().size(); i++) {
            for (Scenario.Machine machine : scenario.fleet().get(i)) {
                addNode("w" + i, machine);
            }
        }
    }

    /** Runs the check whenever the scheduler has settled after an event. */
    Replay play(Consumer<Replay> check) {
        settle();
        for (Scenario.Event event : scenario.events()) {
            happen(event);
            settle();
            check.accept(this);
        }
        return this;
    }

    List<Load> loads(State... states) {
        return Stream.of(states)
                .flatMap(state -> jobsThatAre(state).stream())
                .map(this::load)
                .toList();
    }

    /** The job as it would be in each flavor. */
    List<Load> options(SimulatedJob job) {
        return Scenario.FLAVORS.stream()
                .map(flavor -> new Load(job.ask.queue(), submitted.get(job), flavor, List.of()))
                .toList();
    }

    /** The jobs that have been told that something is set aside for them. */
    List<SimulatedJob> earmarked() {
        return jobs.stream()
                .filter(job -> job.answer instanceof Placement.Wait wait
                        && wait.why().message().matches(".* is (kept|held) for it\\..*"))
                .toList();
    }

    @Override
    void onDecision(SimulatedJob job, Placement placement) {
        log.add(job + ": " + placement);
        if (placement instanceof Placement.Preempted) {
            latestVictims.add(job);
        } else if (!latestVictims.isEmpty()) {
            // A preemptor's answer follows those of its victims.
            onEviction.accept(new Eviction(
                    job,
                    List.copyOf(latestVictims),
                    latestVictims.stream().map(this::load).toList(),
                    loads(State.DISPATCHED),
                    earmarked().stream().allMatch(job::equals),
                    auditor));
            latestVictims.clear();
        }
    }

    private Load load(SimulatedJob job) {
        Admission admission = job.held.admission();
        List<List<String>> nodes = clusters.get(admission.cluster()).pods.stream()
                .filter(pod -> pod.workload().equals(job.key))
                .map(pod -> List.of(admission.cluster(), pod.node()))
                .toList();
        return new Load(
                job.ask.queue(),
                submitted.get(job),
                admission.flavorNames().iterator().next(),
                nodes);
    }

    private void happen(Scenario.Event event) {
        log.add(event.toString());
        if (event instanceof Scenario.Submit job) {
            Ask ask = in("q" + job.queue() % scenario.queues().size())
                    .priority(job.priority())
                    .pods(job.pods())
                    .requesting("{nvidia.com/gpu: %d, cpu: %d}".formatted(job.gpus(), job.cpus()));
            submitted.put(submit(ask), job);
        } else if (event instanceof Scenario.End end) {
            pick(jobsThatAre(end.job() % 4 == 3 ? State.WAITING : State.DISPATCHED), end.job())
                    .ifPresent(SimulatedJob::end);
        } else if (event instanceof Scenario.Leave leave) {
            pick(victims(), leave.victim()).ifPresent(SimulatedJob::leave);
        } else if (event instanceof Scenario.AddNode add) {
            // The report of the node also shows the pods that were bound before it.
            reportsLag = false;
            addNode("w" + add.cluster() % clusters.size(), add.machine());
        } else if (event instanceof Scenario.Plain plain) {
            switch (plain) {
                case HALF_AN_HOUR -> pass(Duration.ofMinutes(30));
                case RESTART -> restart();
                case TOGGLE_LAG -> reportsLag = !reportsLag;
                case ALL_VICTIMS_LEAVE -> victims().forEach(SimulatedJob::leave);
            }
        }
    }

    private void addNode(String cluster, Scenario.Machine machine) {
        auditor.machines.put(List.of(cluster, "n" + worker(cluster).nodes.size()), machine);
        worker(cluster)
                .nodes(
                        1,
                        "{nvidia.com/gpu: %d, cpu: %d}".formatted(machine.gpus(), machine.cpus()),
                        "model: '%s'".formatted(machine.flavor()));
    }

    private void declare(String name, Scenario.Tenant tenant) {
        String parent = auditor.parents.get(name);
        String quota = group(Scenario.FLAVORS.stream()
                .map(flavor -> flavorQuota(
                        flavor,
                        Scenario.RESOURCES.stream()
                                .map(resource ->
                                        allowance(resource, auditor.limits(name, flavor, resource), parent != null))
                                .toArray(String[]::new)))
                .toArray(String[]::new));
        if (name.startsWith("c")) {
            cohort(name, quota, weight(tenant.weight()), "parentName: " + parent);
            return;
        }
        Scenario.Evicts evicts = tenant.evicts();
        queue(
                name,
                quota,
                weight(tenant.weight()),
                "cohortName: " + parent,
                tenant.strict() ? STRICT : "{}",
                "preemption: {withinClusterQueue: %s, reclaimWithinCohort: %s}"
                        .formatted(evicts.within(), evicts.reclaim()),
                evicts.threshold() < 0 || scenario.fair()
                        ? "{}"
                        : "preemption: {borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: %d}}"
                                .formatted(evicts.threshold()));
    }

    private static String allowance(String resource, Scenario.Limits limits, boolean hasParent) {
        IntFunction<Integer> limit = amount -> hasParent && amount != Scenario.NONE ? amount : null;
        return resource(
                resource,
                limits.nominal(),
                "borrowingLimit: " + limit.apply(limits.borrowing()),
                "lendingLimit: " + limit.apply(limits.lending()));
    }

    private static Optional<SimulatedJob> pick(List<SimulatedJob> some, int index) {
        return some.isEmpty() ? Optional.empty() : Optional.of(some.get(index % some.size()));
    }
}
