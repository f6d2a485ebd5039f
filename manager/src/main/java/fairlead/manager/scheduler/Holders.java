package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Every workload that holds quota, and the ledger that they add up to. */
final class Holders {
    private final Map<String, Map<ObjectKey, Holder>> byQueue = new TreeMap<>();
    private final Map<ObjectKey, Holder> leaving = new TreeMap<>();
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

    void add(ObjectKey key, Claim.Holding holding) {
        Holder holder = Holder.of(key, holding);
        byQueue.computeIfAbsent(holder.queue(), first -> new TreeMap<>()).put(key, holder);
        ledger.add(holder.queue(), holder.usage());
        if (holder.standing().state() == Standing.State.LEAVING) {
            leaving.put(key, holder);
        } else if (holder.standing().state() == Standing.State.STARTING
                && !holding.admission().awaitsChecks()) {
            starting.add(key);
        }
    }

    void remove(ObjectKey key, Claim.Holding holding) {
        String queue = holding.admission().clusterQueue();
        byQueue.computeIfPresent(
                queue, (name, holders) -> holders.remove(key) != null && holders.isEmpty() ? null : holders);
        leaving.remove(key);
        starting.remove(key);
        if (ledger.isCapped()) {
            recount();
        } else {
            ledger.remove(queue, holding.admission().usage());
        }
    }

    Collection<Holder> in(String queue) {
        return byQueue.getOrDefault(queue, Map.of()).values();
    }

    Stream<Holder> all() {
        return byQueue.values().stream().flatMap(holders -> holders.values().stream());
    }

    Collection<Holder> leaving() {
        return leaving.values();
    }

    /** An admitted workload whose pods are not all ready. */
    Optional<ObjectKey> anyStarting() {
        return starting.isEmpty() ? Optional.empty() : Optional.of(starting.first());
    }

    private void recount() {
        ledger = trees.open();
        all().forEach(holder -> ledger.add(holder.queue(), holder.usage()));
    }
}
