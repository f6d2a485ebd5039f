package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Finds flavors and a cluster for one job. It walks the pod sets and their resource groups, trying flavors in the
 * queue's order, and backs up when quota or room runs out. So a flavor is taken only if some cluster has room on
 * its nodes.
 */
final class Search {
    /** Eighteen pod sets over many flavors have more combinations than are worth trying. */
    private static final int MAX_STEPS = 2_000;

    /** What stands in the way. Of several obstacles, the last one listed here gives the reason. */
    private enum Obstacle {
        FLAVOR("NoMatchingFlavor", "Change the pods' selector or tolerations, or add a flavor."),
        NEVER_QUOTA("ExceedsMaxQuota", "Ask for less, or raise the quota."),
        QUOTA("WaitingForQuota", "The job starts when quota is returned or raised."),
        ROOM("WaitingForCapacity", "The job starts when a cluster has room.");

        final String reason;
        final String remedy;

        Obstacle(String reason, String remedy) {
            this.reason = reason;
            this.remedy = remedy;
        }
    }

    /** The choices so far: finished pod sets, the quota that they take and the clusters that they leave. */
    private record Progress(List<Admission.Charge> charges, List<PodSet> placed, Usage taken, List<Room> rooms) {}

    private final QuotaQueue queue;
    private final Usage usedByOthers;
    private final List<PodSet> podSets;
    private final List<String> passedOver;
    private final Set<String> findings = new LinkedHashSet<>();
    private Obstacle obstacle = Obstacle.FLAVOR;
    private int steps;

    private Search(QuotaQueue queue, Usage usedByOthers, List<PodSet> podSets, List<String> passedOver) {
        this.queue = queue;
        this.usedByOthers = usedByOthers;
        this.podSets = podSets;
        this.passedOver = passedOver;
    }

    /**
     * Decides for one job.
     *
     * @param rooms the clusters that could take it, best first
     * @param passedOver the queue's other clusters, each with the reason
     */
    static Placement place(
            List<PodSet> podSets, QuotaQueue queue, Usage used, List<Room> rooms, List<String> passedOver) {
        for (PodSet podSet : podSets) {
            for (String resource : podSet.shape().requests().names()) {
                if (!queue.covers(resource)) {
                    return new Placement.Wait(new Problem(
                            Obstacle.FLAVOR.reason,
                            "ClusterQueue %s has no quota for %s. Add it to a resource group, or use another queue."
                                    .formatted(queue.name(), resource)));
                }
            }
        }
        Search search = new Search(queue, used, podSets, passedOver);
        return search.nextPodSet(new Progress(List.of(), List.of(), Usage.NONE, rooms))
                .orElseGet(() -> new Placement.Wait(search.explain()));
    }

    private Optional<Placement> nextPodSet(Progress progress) {
        if (progress.placed().size() < podSets.size()) {
            return nextGroup(progress, podSets.get(progress.placed().size()), 0, Map.of(), progress.taken());
        }
        if (queue.isHubLocal()) {
            return Optional.of(new Placement.Dispatch(
                    new Claim.Holding(new Admission(queue.name(), "", "", progress.charges()), List.of())));
        }
        return progress.rooms().stream()
                .findFirst()
                .map(room -> new Admission(queue.name(), queue.check(), room.cluster(), progress.charges()))
                .map(admission -> new Placement.Dispatch(new Claim.Holding(admission, progress.placed())));
    }

    private Optional<Placement> nextGroup(
            Progress progress, PodSet podSet, int index, Map<String, String> flavors, Usage taken) {
        if (index == queue.groups().size()) {
            return fit(progress, podSet, flavors, taken);
        }
        QuotaQueue.Group group = queue.groups().get(index);
        Resources need = total(podSet).only(group.resources());
        if (need.equals(Resources.NONE)) {
            return nextGroup(progress, podSet, index + 1, flavors, taken);
        }
        for (QuotaQueue.Quota quota : group.quotas()) {
            Flavor flavor = quota.flavor();
            if (++steps <= MAX_STEPS
                    && suits(flavor, podSet)
                    && affords(quota, need.plus(taken.of(flavor.name()).only(need.names())))) {
                Map<String, String> chosen = new TreeMap<>(flavors);
                need.names().forEach(resource -> chosen.put(resource, flavor.name()));
                PodSet flavored = podSet.withShape(flavor.applyTo(podSet.shape()));
                Optional<Placement> found =
                        nextGroup(progress, flavored, index + 1, chosen, taken.plus(flavor.name(), need));
                if (found.isPresent()) {
                    return found;
                }
            }
        }
        return Optional.empty();
    }

    private Optional<Placement> fit(Progress progress, PodSet podSet, Map<String, String> flavors, Usage taken) {
        List<PodSet> placed = append(progress.placed(), podSet);
        // For the last pod set the first cluster that fits is the answer, so the others need no packing.
        List<Room> fitting = progress.rooms().stream()
                .filter(room -> Packing.of(placed, room.nodes()).fits())
                .limit(placed.size() == podSets.size() ? 1 : Long.MAX_VALUE)
                .toList();
        // As in Kueue, the hub's own nodes are not looked at.
        if (fitting.isEmpty() && !queue.isHubLocal()) {
            note(
                    Obstacle.ROOM,
                    progress.rooms().isEmpty()
                            ? "no cluster can take the job"
                            : Misfit.explain(placed, progress.rooms()));
            return Optional.empty();
        }
        Admission.Charge charge = new Admission.Charge(podSet.name(), podSet.count(), flavors, total(podSet));
        return nextPodSet(new Progress(append(progress.charges(), charge), placed, taken, fitting));
    }

    private Resources total(PodSet podSet) {
        PodShape shape = podSet.shape();
        return (queue.covers(Resources.PODS) ? shape.footprint() : shape.requests()).times(podSet.count());
    }

    private boolean suits(Flavor flavor, PodSet podSet) {
        Optional<String> objection = flavor.objectionTo(podSet.shape());
        String which = podSets.size() > 1 ? "for pod set %s, ".formatted(podSet.name()) : "";
        objection.ifPresent(text -> note(Obstacle.FLAVOR, which + text));
        return objection.isEmpty();
    }

    /** The need includes what the job's earlier pod sets take from the same flavor. */
    private boolean affords(QuotaQueue.Quota quota, Resources need) {
        Resources unused = quota.nominal().minus(usedByOthers.of(quota.flavor().name()));
        if (unused.holds(need) > 0) {
            return true;
        }
        boolean never = quota.nominal().holds(need) == 0;
        Resources limit = never ? quota.nominal() : unused;
        String resource = need.minus(limit).names().iterator().next();
        note(
                never ? Obstacle.NEVER_QUOTA : Obstacle.QUOTA,
                "the job needs %s %s, and flavor %s of ClusterQueue %s has %s %s"
                        .formatted(
                                Quantities.format(resource, need.get(resource)),
                                resource,
                                quota.flavor().name(),
                                queue.name(),
                                Quantities.format(resource, limit.get(resource)),
                                never ? "in all" : "unused"));
        return false;
    }

    private void note(Obstacle met, String finding) {
        if (met.compareTo(obstacle) > 0) {
            obstacle = met;
            findings.clear();
        }
        if (met == obstacle) {
            findings.add(finding);
        }
    }

    private Problem explain() {
        String others = obstacle == Obstacle.ROOM && !passedOver.isEmpty()
                ? " Passed over: " + Text.few(passedOver, "; ") + "."
                : "";
        return new Problem(obstacle.reason, Text.few(findings, "; ") + "." + others + " " + obstacle.remedy);
    }

    private static <T> List<T> append(List<T> list, T item) {
        return Stream.concat(list.stream(), Stream.of(item)).toList();
    }
}
