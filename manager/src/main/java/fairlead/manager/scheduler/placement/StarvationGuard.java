package fairlead.manager.scheduler.placement;

import fairlead.api.nodes.NodeInfo;
import fairlead.manager.scheduler.flavors.FlavorAssigner;
import fairlead.manager.scheduler.flavors.Obstacles;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.CandidateClusters;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Sets quota and room aside for a job that has waited too long, so that smaller ones stop taking each piece that comes
 * free. Only what the ends of running jobs are sure to bring is worth holding for.
 */
public final class StarvationGuard {
    private StarvationGuard() {}

    /** One job holds in a queue, and one on a cluster. {@code heldOn} is where this one holds already, if anywhere. */
    public static Optional<Nominations.Nomination> hold(WorkloadView view, String heldOn) {
        List<Nominations.Nomination> others = view.earmarks.values().stream()
                .filter(earmark -> !earmark.preempts())
                .toList();
        if (view.queue.isHubLocal()
                || others.stream().anyMatch(other -> other.queue().equals(view.queue.name()))) {
            return Optional.empty();
        }
        Set<String> taken = others.stream().map(Nominations.Nomination::cluster).collect(Collectors.toSet());
        List<ClusterSnapshot> free = view.open().stream()
                .filter(cluster -> !taken.contains(cluster.name()))
                .toList();
        Optional<FlavorAssignment> reserved = Planner.reservedChoice(view);
        if (reserved.isPresent()) {
            return startsOnQuota(view, reserved.get())
                    ? Optional.of(earmark(view, reserved.get(), Optional.empty()))
                    : onceDrained(view, reserved.get(), free, heldOn)
                            .map(fit -> earmark(view, reserved.get(), Optional.of(fit)));
        }
        List<Nominations.Nomination> found = new ArrayList<>();
        FlavorAssigner.run(
                view,
                Planner.smallest(view.applicant.requirements()),
                withQueueIdle(view),
                new Obstacles(),
                candidate -> {
                    FlavorAssignment choice = candidate.choice();
                    return onceDrained(view, choice, free, heldOn)
                            .map(fit -> found.add(earmark(
                                    view, choice, Optional.of(fit).filter(any -> !startsOnQuota(view, choice)))))
                            .orElse(false);
                });
        return found.stream().findFirst();
    }

    /** By node, its turn. Packing takes equal nodes by it, so a job is promised those that are nearest to being free. */
    public static int[] emptiestFirst(NodeSnapshot now) {
        double[] freedom =
                now.nodes().stream().mapToDouble(StarvationGuard::freedom).toArray();
        Integer[] order = new Integer[freedom.length];
        Arrays.setAll(order, node -> node);
        Arrays.sort(
                order,
                (one, other) -> now.isPlanned(one) != now.isPlanned(other)
                        ? Boolean.compare(now.isPlanned(one), now.isPlanned(other))
                        : Double.compare(freedom[other], freedom[one]));
        int[] turns = new int[order.length];
        for (int turn = 0; turn < order.length; turn++) {
            turns[order[turn]] = turn;
        }
        return turns;
    }

    private static double freedom(NodeInfo node) {
        double least = node.allocatable().names().isEmpty() ? 0 : Double.MAX_VALUE;
        for (String resource : node.allocatable().names()) {
            least = Math.min(
                    least,
                    (double) node.free().get(resource) / node.allocatable().get(resource));
        }
        return least;
    }

    private static boolean startsOnQuota(WorkloadView view, FlavorAssignment choice) {
        return !view.needsRoom(choice)
                || view.rooms().stream().anyMatch(room -> WorkloadView.fits(choice.gang(), room));
    }

    /** Where it holds already, or else on the least busy cluster that would take it. */
    private static Optional<Fit> onceDrained(
            WorkloadView view, FlavorAssignment choice, List<ClusterSnapshot> clusters, String heldOn) {
        Function<Stream<ClusterSnapshot>, Optional<Fit>> first =
                some -> some.filter(cluster -> choice.gang().hasCapacityIn(cluster.empty()))
                        .flatMap(cluster -> Fit.on(choice.gang(), view.left(cluster.drained())).stream())
                        .findFirst();
        return first.apply(clusters.stream().filter(cluster -> cluster.name().equals(heldOn)))
                .or(() -> first.apply(
                        CandidateClusters.byLoad(clusters, view.applicant.requirements(), load -> load).stream()));
    }

    private static FlavorAssigner.Outlook withQueueIdle(WorkloadView view) {
        Map<FlavorResource, Long> running = new HashMap<>();
        view.account
                .items()
                .forEach(item -> running.put(item, view.holders.ledger().used(view.account, item)));
        QuotaUsage idle = view.ledger.fork();
        idle.remove(view.queue.name(), new Usage(running));
        Usage stuck = view.holders.stuckIn(view.queue.name()).stream()
                .map(AdmittedWorkload::usage)
                .reduce(Usage.NONE, Usage::plus);
        return new FlavorAssigner.Outlook(
                item -> Math.max(view.account.quota(item), idle.available(view.account, item)) - stuck.get(item),
                Optional.empty(),
                Obstacles.Kind.ROOM);
    }

    private static Nominations.Nomination earmark(WorkloadView view, FlavorAssignment choice, Optional<Fit> fit) {
        return Nominations.Nomination.forStarving(view.applicant, choice, fit);
    }
}
