package fairlead.manager.scheduler.workload;

import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.quota.Usage;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/** The workloads that hold quota in one ClusterQueue, indexed for the search for victims. Immutable. */
public final class QueueWorkloads {
    private static final TreePSet<AdmittedWorkload> NOBODY = TreePSet.empty(AdmittedWorkload.EVICTION_ORDER);
    static final QueueWorkloads NONE = new QueueWorkloads(HashTreePMap.empty(), TreePMap.empty(), NOBODY, NOBODY);

    /** The evictable workloads of one priority, added up. */
    private record Level(int count, Usage usage) {}

    private final PMap<Destination, TreePSet<AdmittedWorkload>> evictable;
    private final TreePMap<Integer, Level> byPriority;
    private final TreePSet<AdmittedWorkload> leaving;

    /** The workloads that are stuck or beyond reach. */
    private final TreePSet<AdmittedWorkload> immovable;

    private final Lazy<Usage> leavingUsage;

    private QueueWorkloads(
            PMap<Destination, TreePSet<AdmittedWorkload>> evictable,
            TreePMap<Integer, Level> byPriority,
            TreePSet<AdmittedWorkload> leaving,
            TreePSet<AdmittedWorkload> immovable) {
        this.evictable = evictable;
        this.byPriority = byPriority;
        this.leaving = leaving;
        this.immovable = immovable;
        this.leavingUsage = new Lazy<>(() -> usageOf(leaving.stream()));
    }

    QueueWorkloads plus(AdmittedWorkload workload) {
        if (workload.isLeaving()) {
            return new QueueWorkloads(evictable, byPriority, leaving.plus(workload), immovable);
        }
        if (!workload.occupancy().canBeEvicted()) {
            return new QueueWorkloads(evictable, byPriority, leaving, immovable.plus(workload));
        }
        Level level = byPriority.getOrDefault(workload.priority(), new Level(0, Usage.NONE));
        return new QueueWorkloads(
                evictable.plus(
                        workload.destination(),
                        evictable.getOrDefault(workload.destination(), NOBODY).plus(workload)),
                byPriority.plus(
                        workload.priority(),
                        new Level(level.count() + 1, level.usage().plus(workload.usage()))),
                leaving,
                immovable);
    }

    QueueWorkloads minus(AdmittedWorkload workload) {
        if (!workload.occupancy().canBeEvicted()) {
            return new QueueWorkloads(evictable, byPriority, leaving.minus(workload), immovable.minus(workload));
        }
        TreePSet<AdmittedWorkload> others =
                evictable.getOrDefault(workload.destination(), NOBODY).minus(workload);
        PMap<Destination, TreePSet<AdmittedWorkload>> rest = others.isEmpty()
                ? evictable.minus(workload.destination())
                : evictable.plus(workload.destination(), others);
        int priority = workload.priority();
        Level level = Objects.requireNonNull(byPriority.get(priority));
        Usage usage = level.usage()
                .minus(workload.usage())
                .orElseGet(() -> usageOf(
                        rest.values().stream().flatMap(Set::stream).filter(other -> other.priority() == priority)));
        return new QueueWorkloads(
                rest,
                level.count() == 1
                        ? byPriority.minus(priority)
                        : byPriority.plus(priority, new Level(level.count() - 1, usage)),
                leaving,
                immovable);
    }

    boolean isEmpty() {
        return evictable.isEmpty() && leaving.isEmpty() && immovable.isEmpty();
    }

    Usage usage() {
        return evictableUsage(priority -> true).plus(leavingUsage()).plus(usageOf(immovable.stream()));
    }

    /** Where the queue has workloads that can be evicted. */
    public Set<Destination> destinations() {
        return evictable.keySet();
    }

    /** In {@link AdmittedWorkload#EVICTION_ORDER}. */
    public Collection<AdmittedWorkload> evictableOn(Destination destination) {
        return evictable.getOrDefault(destination, NOBODY);
    }

    public Usage evictableUsage(IntPredicate priorities) {
        return Usage.total(byPriority.entrySet().stream()
                .filter(level -> priorities.test(level.getKey()))
                .map(level -> level.getValue().usage()));
    }

    /** The lowest priority that can be evicted. Above every priority if no workload can. */
    public long lowestPriority() {
        return byPriority.isEmpty() ? Long.MAX_VALUE : byPriority.firstKey();
    }

    public Collection<AdmittedWorkload> leaving() {
        return leaving;
    }

    public Usage leavingUsage() {
        return leaving.isEmpty() ? Usage.NONE : leavingUsage.get();
    }

    public List<AdmittedWorkload> stuck() {
        return immovable.stream()
                .filter(workload -> workload.occupancy().state() == Occupancy.State.STUCK)
                .toList();
    }

    private static Usage usageOf(Stream<AdmittedWorkload> workloads) {
        return Usage.total(workloads.map(AdmittedWorkload::usage));
    }
}
