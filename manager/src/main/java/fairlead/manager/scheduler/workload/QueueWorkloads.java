package fairlead.manager.scheduler.workload;

import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.quota.Usage;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.organicdesign.fp.collections.ImMap;
import org.organicdesign.fp.collections.PersistentHashMap;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/** The workloads that hold quota in one ClusterQueue, indexed for the search for victims. Immutable. */
public final class QueueWorkloads {
    private static final TreePSet<AdmittedWorkload> NOBODY = TreePSet.empty(AdmittedWorkload.EVICTION_ORDER);
    static final QueueWorkloads NONE = new QueueWorkloads(PersistentHashMap.empty(), TreePMap.empty(), NOBODY, NOBODY);

    /** The evictable workloads of one priority: what they use together, and who uses each flavor. */
    private record Level(int count, Usage usage, ImMap<String, TreePSet<AdmittedWorkload>> byFlavor) {
        static final Level EMPTY = new Level(0, Usage.NONE, PersistentHashMap.empty());

        Level changed(AdmittedWorkload workload, boolean joins) {
            ImMap<String, TreePSet<AdmittedWorkload>> flavors = byFlavor;
            for (String flavor : workload.admission().flavorNames()) {
                flavors = indexed(flavors, flavor, workload, joins);
            }
            Map<String, TreePSet<AdmittedWorkload>> members = flavors;
            return joins
                    ? new Level(count + 1, usage.plus(workload.usage()), flavors)
                    : new Level(
                            count - 1,
                            usage.minus(workload.usage())
                                    .orElseGet(() -> usageOf(members.values().stream()
                                            .flatMap(Set::stream)
                                            .distinct())),
                            flavors);
        }
    }

    private final ImMap<Destination, TreePSet<AdmittedWorkload>> evictable;
    private final TreePMap<Integer, Level> byPriority;
    private final TreePSet<AdmittedWorkload> leaving;

    /** The workloads that are stuck or beyond reach. */
    private final TreePSet<AdmittedWorkload> immovable;

    private final Lazy<Usage> leavingUsage;

    private QueueWorkloads(
            ImMap<Destination, TreePSet<AdmittedWorkload>> evictable,
            TreePMap<Integer, Level> byPriority,
            TreePSet<AdmittedWorkload> leaving,
            TreePSet<AdmittedWorkload> immovable) {
        this.evictable = evictable;
        this.byPriority = byPriority;
        this.leaving = leaving;
        this.immovable = immovable;
        this.leavingUsage = new Lazy<>(() -> usageOf(leaving.stream()));
    }

    /** With a workload that joins, or without one that goes. */
    QueueWorkloads changed(AdmittedWorkload workload, boolean joins) {
        if (workload.isLeaving()) {
            return new QueueWorkloads(evictable, byPriority, changed(leaving, workload, joins), immovable);
        }
        if (!workload.occupancy().canBeEvicted()) {
            return new QueueWorkloads(evictable, byPriority, leaving, changed(immovable, workload, joins));
        }
        Level level = byPriority.getOrDefault(workload.priority(), Level.EMPTY).changed(workload, joins);
        return new QueueWorkloads(
                indexed(evictable, workload.destination(), workload, joins),
                level.count() == 0
                        ? byPriority.minus(workload.priority())
                        : byPriority.plus(workload.priority(), level),
                leaving,
                immovable);
    }

    boolean isEmpty() {
        return evictable.isEmpty() && leaving.isEmpty() && immovable.isEmpty();
    }

    Usage usage() {
        return evictableUsage(priority -> true).plus(leavingUsage()).plus(usageOf(immovable.stream()));
    }

    /** May give an earlier version of a workload, which differs only in its pods. So may {@link #evictableUsing}. */
Stream<AdmittedWorkload> evictableOn(Destination destination) {
        return evictable.getOrDefault(destination, NOBODY).stream();
    }

    Stream<AdmittedWorkload> evictableUsing(String flavor) {
        return byPriority.values().stream().flatMap(level -> level.byFlavor().getOrDefault(flavor, NOBODY).stream());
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

    private static <K> ImMap<K, TreePSet<AdmittedWorkload>> indexed(
            ImMap<K, TreePSet<AdmittedWorkload>> index, K key, AdmittedWorkload workload, boolean joins) {
        TreePSet<AdmittedWorkload> members = changed(index.getOrDefault(key, NOBODY), workload, joins);
        return members.isEmpty() ? index.without(key) : index.assoc(key, members);
    }

    private static TreePSet<AdmittedWorkload> changed(
            TreePSet<AdmittedWorkload> members, AdmittedWorkload workload, boolean joins) {
        return joins ? members.plus(workload) : members.minus(workload);
    }

    private static Usage usageOf(Stream<AdmittedWorkload> workloads) {
        return Usage.total(workloads.map(AdmittedWorkload::usage));
    }
}
