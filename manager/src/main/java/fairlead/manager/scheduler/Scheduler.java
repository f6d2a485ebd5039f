package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The global queue, the quota in use and the room on every cluster, updated by deltas. The same updates always
 * give the same decisions. Not thread-safe.
 */
public final class Scheduler {
    public record Decision(ObjectKey workload, Placement placement) {}

    private record Place(ObjectKey workload, Claim.Waiting claim) {}

    private static final Comparator<Place> ORDER = Comparator.<Place, Integer>comparing(
                    place -> place.claim().priority(), Comparator.reverseOrder())
            .thenComparing(place -> place.claim().created())
            .thenComparingLong(place -> place.claim().arrival())
            .thenComparing(Place::workload);

    private Map<String, QuotaQueue> queues = Map.of();
    private final Map<String, Site> sites = new HashMap<>();
    private final Map<String, ClusterRoom> rooms = new HashMap<>();
    private final Map<String, Usage> used = new HashMap<>();
    private final Map<ObjectKey, Claim> claims = new HashMap<>();
    private final NavigableSet<Place> waiting = new TreeSet<>(ORDER);

    /** Jobs that have not had an answer yet. The others need a new one only if something was freed. */
    private final NavigableSet<Place> arrivals = new TreeSet<>(ORDER);

    private boolean freed;

    public void setQueues(Map<String, QuotaQueue> active) {
        freed |= !active.equals(queues);
        queues = Map.copyOf(active);
    }

    public void setSite(Site site) {
        freed |= !site.equals(sites.put(site.name(), site));
    }

    public void removeSite(String name) {
        freed |= sites.remove(name) != null;
        room(name).clear();
    }

    public void replaceNodes(String cluster, Collection<NodeRoom> nodes) {
        room(cluster).clear();
        room(cluster).update(nodes, List.of());
        freed = true;
    }

    public void updateNodes(String cluster, Collection<NodeRoom> nodes, Collection<String> removed) {
        if (!nodes.isEmpty() || !removed.isEmpty()) {
            room(cluster).update(nodes, removed);
            freed = true;
        }
    }

    /** The cluster's nodes as last reported. */
    public Collection<NodeRoom> nodes(String cluster) {
        return room(cluster).reported();
    }

    public void setClaim(ObjectKey workload, Claim claim) {
        Claim before = claim instanceof Claim.None ? claims.remove(workload) : claims.put(workload, claim);
        if (claim.equals(before)) {
            return;
        }
        if (before instanceof Claim.Waiting left) {
            waiting.remove(new Place(workload, left));
            arrivals.remove(new Place(workload, left));
            freed |= isStrict(left);
        } else if (before instanceof Claim.Holding held) {
            refund(workload, held.admission());
            room(held.admission().cluster()).promise(workload, List.of());
            freed = true;
        }
        if (claim instanceof Claim.Waiting joined) {
            waiting.add(new Place(workload, joined));
            arrivals.add(new Place(workload, joined));
            freed |= isStrict(joined);
        } else if (claim instanceof Claim.Holding held) {
            used.merge(held.admission().clusterQueue(), held.admission().usage(), Usage::plus);
            room(held.admission().cluster()).promise(workload, held.unbound());
        }
    }

    /** Answers every job whose answer may have changed. A dispatched job holds its quota and room from now on. */
    public List<Decision> schedule() {
        List<Place> due = List.copyOf(freed ? waiting : arrivals);
        List<Decision> decisions = new ArrayList<>();
        // Within one pass quota and room only shrink, so a need that failed once fails again.
        Map<Claim.Need, Placement> failed = new HashMap<>();
        Map<String, Placement> heldUp = new HashMap<>();
        for (Place place : due) {
            Claim.Need need = place.claim().need();
            QuotaQueue queue = queues.get(need.clusterQueue());
            if (queue == null) {
                continue;
            }
            Placement placement = heldUp.getOrDefault(queue.name(), failed.get(need));
            if (placement == null) {
                placement = place(need, queue);
            }
            if (placement instanceof Placement.Dispatch dispatch) {
                setClaim(place.workload(), dispatch.holding());
            } else if (queue.strict()) {
                heldUp.computeIfAbsent(queue.name(), name -> behind(place.workload(), name));
            } else {
                failed.put(need, placement);
            }
            decisions.add(new Decision(place.workload(), placement));
        }
        arrivals.clear();
        freed = false;
        return decisions;
    }

    private Placement place(Claim.Need need, QuotaQueue queue) {
        List<Site> open = new ArrayList<>();
        List<String> passedOver = new ArrayList<>();
        for (String name : queue.clusters()) {
            Site site = sites.getOrDefault(name, new Site(name, 0, List.of(), "is not registered"));
            if (!site.closed().isEmpty()) {
                passedOver.add(name + " " + site.closed());
            } else if (!site.kinds().contains(need.kind())) {
                passedOver.add(name + " does not serve " + need.kind());
            } else if (need.avoided().containsKey(name)) {
                // First, since these are the ones that the user can act on.
                passedOver.add(0, need.avoided().get(name));
            } else {
                open.add(site);
            }
        }
        // The sort is stable, so clusters of equal cost keep the order of their MultiKueueConfig.
        List<Room> candidates = open.stream()
                .sorted(Comparator.comparingInt(Site::cost))
                .map(site -> room(site.name()).forecast())
                .toList();
        return Search.place(need.podSets(), queue, used.getOrDefault(queue.name(), Usage.NONE), candidates, passedOver);
    }

    private static Placement behind(ObjectKey head, String queue) {
        return new Placement.Wait(new Problem(
                "PendingEvaluation",
                "ClusterQueue %s is StrictFIFO, and Workload %s is ahead. The job's turn comes when that one starts."
                        .formatted(queue, head)));
    }

    private boolean isStrict(Claim.Waiting claim) {
        QuotaQueue queue = queues.get(claim.need().clusterQueue());
        return queue != null && queue.strict();
    }

    private void refund(ObjectKey workload, Admission admission) {
        String queue = admission.clusterQueue();
        used.computeIfPresent(
                queue,
                (name, usage) -> usage.isCapped() ? usageOfOthers(workload, queue) : usage.minus(admission.usage()));
    }

    private Usage usageOfOthers(ObjectKey workload, String queue) {
        Usage usage = Usage.NONE;
        for (Map.Entry<ObjectKey, Claim> other : claims.entrySet()) {
            if (!other.getKey().equals(workload)
                    && other.getValue() instanceof Claim.Holding held
                    && held.admission().clusterQueue().equals(queue)) {
                usage = usage.plus(held.admission().usage());
            }
        }
        return usage;
    }

    private ClusterRoom room(String cluster) {
        return rooms.computeIfAbsent(cluster, ClusterRoom::new);
    }
}
