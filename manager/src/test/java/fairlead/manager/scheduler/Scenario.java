package fairlead.manager.scheduler;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** A random forest of queues, a random fleet, and things that happen to them. Cohorts are c0.., and queues q0.. */
record Scenario(
        boolean fair, List<Tenant> cohorts, List<Tenant> queues, List<List<Machine>> fleet, List<Event> events) {
    static final List<String> FLAVORS = List.of("x", "y");
    static final List<String> RESOURCES = List.of(Specs.GPU, "cpu");

    /** A limit that is not set. */
    static final int NONE = 1000;

    record Limits(int nominal, int borrowing, int lending) {}

    /**
     * A queue or a cohort.
     *
     * @param parent a cohort's index; none if negative, or, for a cohort, unless below its own
     * @param limits for each flavor, for each resource
     */
    record Tenant(int parent, List<Limits> limits, String weight, boolean strict, Evicts evicts) {}

    /** {@code threshold} is that of borrowWithinCohort, which is off if it is negative. */
    record Evicts(String within, String reclaim, int threshold) {}

    record Machine(String flavor, int gpus, int cpus) {}

    sealed interface Event {}

    record Submit(int queue, int priority, int pods, int gpus, int cpus) implements Event {}

    record End(int job) implements Event {}

    record Leave(int victim) implements Event {}

    record AddNode(int cluster, Machine machine) implements Event {}

    enum Plain implements Event {
        HALF_AN_HOUR,
        RESTART,
        TOGGLE_LAG,
        ALL_VICTIMS_LEAVE
    }

    static Arbitrary<Scenario> any() {
        return Combinators.combine(
                        Arbitraries.of(false, true),
                        tenants(0, 0, 4, 12).list().ofSize(3),
                        tenants(0, 4, 6, 8, 16).list().ofMinSize(2).ofMaxSize(4),
                        machines()
                                .list()
                                .ofMinSize(1)
                                .ofMaxSize(3)
                                .list()
                                .ofMinSize(1)
                                .ofMaxSize(2),
                        anyEvent().list().ofMinSize(25).ofMaxSize(40))
                .as(Scenario::new);
    }

    private static Arbitrary<Tenant> tenants(Integer... nominal) {
        Arbitrary<Integer> limit = Arbitraries.of(NONE, NONE, NONE, NONE, 0, 2, 6);
        Arbitrary<Evicts> evicts = Combinators.combine(
                        Arbitraries.of("Never", "LowerPriority", "LowerPriority", "LowerOrNewerEqualPriority"),
                        Arbitraries.of("Never", "LowerPriority", "Any", "Any"),
                        Arbitraries.of(-1, -1, 0, 9))
                .as((within, reclaim, threshold) ->
                        new Evicts(within, reclaim, reclaim.equals("Never") ? -1 : threshold));
        return Combinators.combine(
                        Arbitraries.of(0, 0, 0, 1, 1, 1, 2, -1),
                        Combinators.combine(Arbitraries.of(nominal), limit, limit)
                                .as(Limits::new)
                                .list()
                                .ofSize(FLAVORS.size() * RESOURCES.size()),
                        Arbitraries.of("1", "1", "2", "0.5", "0"),
                        Arbitraries.of(false, false, false, false, true),
                        evicts)
                .as(Tenant::new);
    }

    private static Arbitrary<Machine> machines() {
        return Combinators.combine(Arbitraries.of("x", "x", "y"), Arbitraries.of(4, 8), Arbitraries.of(8, 4))
                .as(Machine::new);
    }

    private static Arbitrary<Event> anyEvent() {
        Arbitrary<Integer> index = Arbitraries.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
        Arbitrary<Event> submit = Combinators.combine(
                        index,
                        Arbitraries.of(0, 1, 2),
                        Arbitraries.of(1, 1, 1, 2, 3),
                        Arbitraries.of(1, 1, 1, 2, 2, 3, 4, 6),
                        Arbitraries.of(0, 0, 1, 2))
                .as(Submit::new);
        return Arbitraries.frequencyOf(
                Tuple.of(14, submit),
                Tuple.of(2, index.<Event>map(End::new)),
                Tuple.of(2, index.<Event>map(Leave::new)),
                Tuple.of(1, Combinators.combine(index, machines()).<Event>as(AddNode::new)),
                Tuple.of(5, Arbitraries.<Event>of(Plain.values())));
    }
}
