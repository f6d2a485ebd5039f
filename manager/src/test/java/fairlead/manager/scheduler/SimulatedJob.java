package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.Simulation.State;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Occupancy;
import fairlead.manager.scheduler.workload.Placement;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import fairlead.manager.scheduler.workload.Rank;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A job in a {@link Simulation}. Its methods that answer a question let the scheduler settle first. Its fields do not. */
public final class SimulatedJob {
    public final ObjectKey key;
    final Ask ask;
    final Rank rank;
    State state;
    Placement answer;
    Claim.Reserved held;
    boolean isBound;
    public int evictions;

    private final Simulation world;
    private Claim claim;
    private Claim.Pending wish;
    private boolean ready = true;
    private boolean stuck;

    SimulatedJob(Simulation world, Ask ask, int arrival) {
        this.world = world;
        this.ask = ask;
        // Names sort against arrival, so that no test passes on the order of names.
        this.key = new ObjectKey(world.namespaces.get(arrival % world.namespaces.size()), "job-" + (999 - arrival));
        this.rank = new Rank(ask.priority(), world.now(), arrival);
    }

    public State state() {
        world.settle();
        return state;
    }

    /** Where it was dispatched, or else the reason for which it waits or leaves. */
    public String outcome() {
        return state() == State.DISPATCHED ? held.admission().cluster() : why().reason();
    }

    public Problem why() {
        assertThat(state()).isNotEqualTo(State.DISPATCHED);
        return answer instanceof Placement.Preempted evicted ? evicted.why() : ((Placement.Wait) answer).why();
    }

    public Admission admission() {
        assertThat(state()).as(() -> this + ": " + answer).isIn(State.DISPATCHED, State.RESERVED);
        return held.admission();
    }

    Set<String> nodes() {
        return world.clusters.get(admission().cluster()).bound(key).keySet();
    }

    /** Call before it starts, to keep its pods from becoming ready. */
    SimulatedJob ready(boolean isReady) {
        ready = isReady;
        return this;
    }

    /** Other controllers' checks have passed. */
    void clear() {
        Admission reserved = admission();
        List<PodSet> flavored = new ArrayList<>();
        for (PodSet podSet : ask.parse(key.name())) {
            PodShape shape = podSet.shape();
            for (String flavor : reserved.charges().get(flavored.size()).flavorNames()) {
                shape = world.catalog().flavor(flavor).orElseThrow().applyTo(shape);
            }
            flavored.add(podSet.withShape(shape));
        }
        claim(new Claim.ChecksPassed(held, new Claim.Pending(rank, wish.since(), need(flavored))));
    }

    /** Its pods have outlasted their grace period after an eviction. */
    void getStuck() {
        assertThat(state()).isEqualTo(State.LEAVING);
        stuck = true;
    }

    /** Its pods have gone after an eviction. */
    public void leave() {
        assertThat(state).isEqualTo(State.LEAVING);
        end();
        enqueue();
    }

    public void end() {
        world.clusters.values().forEach(cluster -> cluster.unbind(key));
        state = State.ENDED;
        held = null;
        answer = null;
        claim(new Claim.None());
        world.report();
    }

    @Override
    public String toString() {
        return "%s of %s".formatted(key.name(), ask.queue());
    }

    /** The write of its admission has lost to another. */
    void loseItsAdmission() {
        world.clusters.values().forEach(cluster -> cluster.unbind(key));
        held = null;
        enqueue();
    }

    /** Tells a new scheduler what the hub holds. */
    void claimAgain() {
        answer = null;
        claim(claim);
    }

    void enqueue() {
        state = State.WAITING;
        wish = new Claim.Pending(rank, world.now(), need(ask.parse(key.name())));
        claim(wish);
    }

    private Claim.Requirements need(List<PodSet> podSets) {
        Resolved<ClusterQueueInfo> queue = world.catalog().clusterQueue(ask.queue());
        assertThat(queue.fault()).isEmpty();
        PlacementRules placement = queue.found().orElseThrow().placement().forJob(ask.annotations());
        return new Claim.Requirements(
                ask.queue(),
                "batch/job",
                key.namespace(),
                podSets,
                ask.minCount(),
                false,
                placement,
                PreemptionLimit.afterBeingPreempted(evictions),
                Map.of());
    }

    void take(Placement placement) {
        answer = placement;
        if (placement instanceof Placement.Dispatch dispatch) {
            held = dispatch.reservation();
            claim = held;
            state = held.admission().awaitsChecks() ? State.RESERVED : State.DISPATCHED;
            isBound = false;
            bind();
        } else if (placement instanceof Placement.Preempted) {
            held = held.leaving();
            claim = held;
            state = State.LEAVING;
            evictions++;
        }
    }

    private void bind() {
        SimulatedCluster cluster = world.clusters.get(held.admission().cluster());
        isBound = isBound
                || (cluster != null
                        && cluster.bind(
                                key,
                                held.unbound(),
                                world.scheduler().expectedNodesOf(key).hosts()));
    }

    void report() {
        if (held == null || state == State.RESERVED) {
            return;
        }
        bind();
        SimulatedCluster cluster = world.clusters.get(held.admission().cluster());
        Occupancy.State standing = cluster != null && cluster.contact != ClusterInfo.Contact.IN_REACH
                ? Occupancy.State.BEYOND_REACH
                : state == State.LEAVING
                        ? stuck ? Occupancy.State.STUCK : Occupancy.State.LEAVING
                        : ready ? Occupancy.State.RUNNING : Occupancy.State.STARTING;
        Map<String, Resources> bound = cluster == null ? Map.of() : cluster.bound(key);
        held = new Claim.Reserved(
                held.admission(),
                isBound ? List.of() : held.unbound(),
                new Occupancy(key.name(), rank, held.occupancy().since(), standing, bound));
        claim(held);
    }

    private void claim(Claim latest) {
        claim = latest;
        world.scheduler().setClaim(key, latest);
    }
}
