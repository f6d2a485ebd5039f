package fairlead.manager.scheduler.properties;

import fairlead.manager.scheduler.harness.QueueSpecs;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** A random forest of queues, a random fleet, and things that happen to them. Cohorts are named c0, c1 and so on, queues q0 and workers w0. */
record Scenario(
        boolean fairSharing,
        List<Tenant> cohorts,
        List<Tenant> queues,
        List<List<NodeSpec>> fleet,
        List<Event> events,
        Pace pace) {
    static final List<String> FLAVORS = List.of("x", "y");
    static final List<String> RESOURCES = List.of(QueueSpecs.GPU, "cpu");

    /** Stands for a limit that is not set, and is more than any scenario can use. */
    static final int NO_LIMIT = 1000;

    record Limits(int nominal, int borrowing, int lending) {}

    /**
     * A queue or a cohort.
     *
     * @param parent the index of a cohort. It is ignored if it is negative or, for a cohort, not below the cohort's own.
     * @param limits in the order of {@link Load.Quota#ALL}
     */
    record Tenant(int parent, List<Limits> limits, String weight, boolean strictFifo, Preemption preemption) {}

    /** {@code threshold} is borrowWithinCohort's maxPriorityThreshold. A negative value turns borrowWithinCohort off. */
    record Preemption(String withinQueue, String reclaim, int threshold) {}

    record NodeSpec(String flavor, int gpus, int cpus) {
        boolean holds(PodSetSpec pod) {
            return gpus >= pod.gpus() && (pod.cpus() == 0 || cpus >= pod.cpus());
        }

        NodeSpec minus(PodSetSpec pod) {
            return new NodeSpec(flavor, gpus - pod.gpus(), cpus - pod.cpus());
        }

        NodeSpec min(NodeSpec other) {
            return new NodeSpec(flavor, Math.min(gpus, other.gpus), Math.min(cpus, other.cpus));
        }
    }

    /** {@code gpus} and {@code cpus} are what each pod requests. Every pod requests a GPU. */
    record PodSetSpec(int count, int gpus, int cpus) {
        int request(String resource) {
            return resource.equals("cpu") ? cpus : gpus;
        }
    }

    /** The scheduler settles after each burst of events. All but the first of a burst fall between a plan and its commit. */
    record Pace(int eventsPerBurst, int maxChangesPerCycle) {
        static final Pace CALM = new Pace(1, Integer.MAX_VALUE);
    }

    sealed interface Event {}

    record Submit(int queue, int priority, List<PodSetSpec> podSets) implements Event {}

    /** Ends a running job or, one time in four, a waiting job. */
    record End(int job) implements Event {}

    record Leave(int victim) implements Event {}

    record AddNode(int cluster, NodeSpec node) implements Event {}

    enum FleetEvent implements Event {
        HALF_AN_HOUR,
        RESTART,
        TOGGLE_LAG,
        ALL_VICTIMS_LEAVE
    }

    /** The scheduler settles after every event. */
    static Arbitrary<Scenario> any() {
        return at(Arbitraries.just(Pace.CALM));
    }

    /** Most events fall between a plan and its commit, and many cycles end early. */
    static Arbitrary<Scenario> racing() {
        return at(Combinators.combine(Arbitraries.of(2, 3, 5), Arbitraries.of(1, 2, Integer.MAX_VALUE))
                .as(Pace::new));
    }

    private static Arbitrary<Scenario> at(Arbitrary<Pace> paces) {
        return Combinators.combine(
                        Arbitraries.of(false, true),
                        tenants(0, 0, 4, 12).list().ofSize(3),
                        tenants(0, 4, 6, 8, 16).list().ofMinSize(2).ofMaxSize(4),
                        nodes().list()
                                .ofMinSize(1)
                                .ofMaxSize(3)
                                .list()
                                .ofMinSize(1)
                                .ofMaxSize(2),
                        anyEvent().list().ofMinSize(25).ofMaxSize(40),
                        paces)
                .as(Scenario::new);
    }

    private static Arbitrary<Tenant> tenants(Integer... nominal) {
        Arbitrary<Integer> limit = Arbitraries.of(NO_LIMIT, NO_LIMIT, NO_LIMIT, NO_LIMIT, 0, 2, 6);
        Arbitrary<Preemption> preemption = Combinators.combine(
                        Arbitraries.of("Never", "LowerPriority", "LowerPriority", "LowerOrNewerEqualPriority"),
                        Arbitraries.of("Never", "LowerPriority", "Any", "Any"),
                        Arbitraries.of(-1, -1, 0, 9))
                .as((withinQueue, reclaim, threshold) ->
                        new Preemption(withinQueue, reclaim, reclaim.equals("Never") ? -1 : threshold));
        return Combinators.combine(
                        Arbitraries.of(0, 0, 0, 1, 1, 1, 2, -1),
                        Combinators.combine(Arbitraries.of(nominal), limit, limit)
                                .as(Limits::new)
                                .list()
                                .ofSize(FLAVORS.size() * RESOURCES.size()),
                        Arbitraries.of("1", "1", "2", "0.5", "0"),
                        Arbitraries.of(false, false, false, false, true),
                        preemption)
                .as(Tenant::new);
    }

    private static Arbitrary<NodeSpec> nodes() {
        return Combinators.combine(Arbitraries.of("x", "x", "y"), Arbitraries.of(4, 8), Arbitraries.of(8, 4))
                .as(NodeSpec::new);
    }

    /** One job in six has several pod sets, which are smaller, so that the job often fits. */
    private static Arbitrary<List<PodSetSpec>> podSets() {
        Arbitrary<Integer> cpus = Arbitraries.of(0, 0, 1, 2);
        Arbitrary<PodSetSpec> anySize = Combinators.combine(
                        Arbitraries.of(1, 1, 1, 2, 3), Arbitraries.of(1, 1, 1, 2, 2, 3, 4, 6), cpus)
                .as(PodSetSpec::new);
        Arbitrary<PodSetSpec> small = Combinators.combine(Arbitraries.of(1, 1, 2), Arbitraries.of(1, 1, 2, 3), cpus)
                .as(PodSetSpec::new);
        return Arbitraries.frequencyOf(
                Tuple.of(15, anySize.list().ofSize(1)),
                Tuple.of(2, small.list().ofSize(2)),
                Tuple.of(1, small.list().ofSize(3)));
    }

    private static Arbitrary<Event> anyEvent() {
        Arbitrary<Integer> index = Arbitraries.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
        Arbitrary<Event> submit =
                Combinators.combine(index, Arbitraries.of(0, 1, 2), podSets()).as(Submit::new);
        return Arbitraries.frequencyOf(
                Tuple.of(14, submit),
                Tuple.of(2, index.<Event>map(End::new)),
                Tuple.of(2, index.<Event>map(Leave::new)),
                Tuple.of(1, Combinators.combine(index, nodes()).<Event>as(AddNode::new)),
                Tuple.of(5, Arbitraries.<Event>of(FleetEvent.values())));
    }
}
