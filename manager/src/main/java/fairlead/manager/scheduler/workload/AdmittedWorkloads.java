package fairlead.manager.scheduler.workload;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.quota.QuotaTrees;
import fairlead.manager.scheduler.quota.QuotaUsage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Every workload that holds quota, and the ledger that they add up to. */
public final class AdmittedWorkloads {
    private final Map<String, Map<ObjectKey, AdmittedWorkload>> byQueue = new TreeMap<>();
    private final Map<ObjectKey, AdmittedWorkload> leaving = new TreeMap<>();
    private final Map<String, Map<ObjectKey, AdmittedWorkload>> leavingByQueue = new HashMap<>();
    private final Map<String, Map<ObjectKey, AdmittedWorkload>> stuckByQueue = new HashMap<>();
    /** By queue, how many there are of each priority that could be evicted. */
    private final Map<String, NavigableMap<Integer, Integer>> priorities = new HashMap<>();

    private final NavigableSet<ObjectKey> starting = new TreeSet<>();
    private QuotaTrees trees = QuotaTrees.NONE;
    private QuotaUsage ledger = trees.open();

    public QuotaUsage ledger() {
        return ledger;
    }

    /** Returns whether they are news. */
    public boolean setTrees(QuotaTrees latest) {
        if (latest.equals(trees)) {
            return false;
        }
        trees = latest;
        recount();
        return true;
    }

    public AdmittedWorkload add(ObjectKey key, Claim.Reserved holding) {
        AdmittedWorkload holder = AdmittedWorkload.of(key, holding);
        byQueue.computeIfAbsent(holder.queue(), first -> new HashMap<>()).put(key, holder);
        count(holder, 1);
        ledger.add(holder.queue(), holder.usage());
        if (holder.occupancy().state() == Occupancy.State.LEAVING) {
            leaving.put(key, holder);
            leavingByQueue
                    .computeIfAbsent(holder.queue(), first -> new HashMap<>())
                    .put(key, holder);
        } else if (holder.occupancy().state() == Occupancy.State.STUCK) {
            stuckByQueue
                    .computeIfAbsent(holder.queue(), first -> new HashMap<>())
                    .put(key, holder);
        } else if (holder.occupancy().state() == Occupancy.State.STARTING
                && !holding.admission().awaitsChecks()) {
            starting.add(key);
        }
        return holder;
    }

    public void remove(ObjectKey key, Claim.Reserved holding) {
        AdmittedWorkload holder =
                Objects.requireNonNull(byQueue.getOrDefault(holding.admission().clusterQueue(), Map.of())
                        .get(key));
        remove(byQueue, holder);
        remove(leavingByQueue, holder);
        remove(stuckByQueue, holder);
        count(holder, -1);
        leaving.remove(key);
        starting.remove(key);
        if (ledger.isCapped()) {
            recount();
        } else {
            ledger.remove(holder.queue(), holder.usage());
        }
    }

    public Collection<AdmittedWorkload> in(String queue) {
        return byQueue.getOrDefault(queue, Map.of()).values();
    }

    private Stream<AdmittedWorkload> all() {
        return byQueue.values().stream().flatMap(holders -> holders.values().stream());
    }

    public Collection<AdmittedWorkload> leaving() {
        return leaving.values();
    }

    /** Those of these workloads that are leaving. */
    public List<AdmittedWorkload> leavingAmong(Collection<ObjectKey> workloads) {
        return workloads.stream().map(leaving::get).filter(Objects::nonNull).toList();
    }

    public Collection<AdmittedWorkload> stuckIn(String queue) {
        return stuckByQueue.getOrDefault(queue, Map.of()).values();
    }

    public Collection<AdmittedWorkload> leavingIn(String queue) {
        return leavingByQueue.getOrDefault(queue, Map.of()).values();
    }

    /** Of those in a queue that could be evicted. Above every priority if there are none. */
    public long lowestPriority(String queue) {
        NavigableMap<Integer, Integer> counts = priorities.get(queue);
        return counts == null ? Long.MAX_VALUE : counts.firstKey();
    }

    /** An admitted workload whose pods are not all ready. */
    public Optional<ObjectKey> anyStarting() {
        return starting.isEmpty() ? Optional.empty() : Optional.of(starting.first());
    }

    private void count(AdmittedWorkload holder, int change) {
        if (holder.occupancy().canBeEvicted()) {
            NavigableMap<Integer, Integer> counts =
                    priorities.computeIfAbsent(holder.queue(), first -> new TreeMap<>());
            counts.merge(holder.priority(), change, (before, more) -> before + more == 0 ? null : before + more);
            if (counts.isEmpty()) {
                priorities.remove(holder.queue());
            }
        }
    }

    private static void remove(Map<String, Map<ObjectKey, AdmittedWorkload>> index, AdmittedWorkload holder) {
        index.computeIfPresent(
                holder.queue(),
                (name, holders) -> holders.remove(holder.key()) != null && holders.isEmpty() ? null : holders);
    }

    private void recount() {
        ledger = trees.open();
        all().forEach(holder -> ledger.add(holder.queue(), holder.usage()));
    }
}
