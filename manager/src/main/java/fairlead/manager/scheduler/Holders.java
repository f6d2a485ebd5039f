package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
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
final class Holders {
    private final Map<String, Map<ObjectKey, Holder>> byQueue = new TreeMap<>();
    private final Map<ObjectKey, Holder> leaving = new TreeMap<>();
    private final Map<String, Map<ObjectKey, Holder>> leavingByQueue = new HashMap<>();
    private final Map<String, Map<ObjectKey, Holder>> stuckByQueue = new HashMap<>();
    /** By queue, how many there are of each priority that could be evicted. */
    private final Map<String, NavigableMap<Integer, Integer>> priorities = new HashMap<>();

    private final NavigableSet<ObjectKey> starting = new TreeSet<>();
    private QuotaTrees trees = QuotaTrees.NONE;
    private Ledger ledger = trees.open();

    Ledger ledger() {
        return ledger;
    }

    /** Returns whether they are news. */
    boolean setTrees(QuotaTrees latest) {
        if (latest.equals(trees)) {
            return false;
        }
        trees = latest;
        recount();
        return true;
    }

    Holder add(ObjectKey key, Claim.Holding holding) {
        Holder holder = Holder.of(key, holding);
        byQueue.computeIfAbsent(holder.queue(), first -> new HashMap<>()).put(key, holder);
        count(holder, 1);
        ledger.add(holder.queue(), holder.usage());
        if (holder.standing().state() == Standing.State.LEAVING) {
            leaving.put(key, holder);
            leavingByQueue
                    .computeIfAbsent(holder.queue(), first -> new HashMap<>())
                    .put(key, holder);
        } else if (holder.standing().state() == Standing.State.STUCK) {
            stuckByQueue
                    .computeIfAbsent(holder.queue(), first -> new HashMap<>())
                    .put(key, holder);
        } else if (holder.standing().state() == Standing.State.STARTING
                && !holding.admission().awaitsChecks()) {
            starting.add(key);
        }
        return holder;
    }

    void remove(ObjectKey key, Claim.Holding holding) {
        Holder holder =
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

    Collection<Holder> in(String queue) {
        return byQueue.getOrDefault(queue, Map.of()).values();
    }

    private Stream<Holder> all() {
        return byQueue.values().stream().flatMap(holders -> holders.values().stream());
    }

    Collection<Holder> leaving() {
        return leaving.values();
    }

    /** Those of these workloads that are leaving. */
    List<Holder> leavingAmong(Collection<ObjectKey> workloads) {
        return workloads.stream().map(leaving::get).filter(Objects::nonNull).toList();
    }

    Collection<Holder> stuckIn(String queue) {
        return stuckByQueue.getOrDefault(queue, Map.of()).values();
    }

    Collection<Holder> leavingIn(String queue) {
        return leavingByQueue.getOrDefault(queue, Map.of()).values();
    }

    /** Of those in a queue that could be evicted. Above every priority if there are none. */
    long lowestPriority(String queue) {
        NavigableMap<Integer, Integer> counts = priorities.get(queue);
        return counts == null ? Long.MAX_VALUE : counts.firstKey();
    }

    /** An admitted workload whose pods are not all ready. */
    Optional<ObjectKey> anyStarting() {
        return starting.isEmpty() ? Optional.empty() : Optional.of(starting.first());
    }

    private void count(Holder holder, int change) {
        if (holder.standing().canBeEvicted()) {
            NavigableMap<Integer, Integer> counts =
                    priorities.computeIfAbsent(holder.queue(), first -> new TreeMap<>());
            counts.merge(holder.priority(), change, (before, more) -> before + more == 0 ? null : before + more);
            if (counts.isEmpty()) {
                priorities.remove(holder.queue());
            }
        }
    }

    private static void remove(Map<String, Map<ObjectKey, Holder>> index, Holder holder) {
        index.computeIfPresent(
                holder.queue(),
                (name, holders) -> holders.remove(holder.key()) != null && holders.isEmpty() ? null : holders);
    }

    private void recount() {
        ledger = trees.open();
        all().forEach(holder -> ledger.add(holder.queue(), holder.usage()));
    }
}
