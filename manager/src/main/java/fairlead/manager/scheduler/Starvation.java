package fairlead.manager.scheduler;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sets quota and room aside for a job that has waited too long, so that smaller ones stop taking each piece that comes
 * free. Only what the ends of running jobs are sure to bring is worth holding for.
 */
final class Starvation {
    private Starvation() {}

    /** One job holds in a queue, and one on a cluster. {@code heldOn} is where this one holds already, if anywhere. */
    static Optional<Earmarks.Earmark> hold(View view, String heldOn) {
        List<Earmarks.Earmark> others = view.earmarks.values().stream()
                .filter(earmark -> !earmark.preempts())
                .toList();
        if (view.queue.isHubLocal()
                || others.stream().anyMatch(other -> other.queue().equals(view.queue.name()))) {
            return Optional.empty();
        }
        List<Holder> ending = view.holders
                .all()
                .filter(holder -> holder.standing().state() != Standing.State.BEYOND_REACH)
                .toList();
        List<Room> drained = view.clusters.open().stream()
                .filter(cluster ->
                        others.stream().noneMatch(other -> other.cluster().equals(cluster.name())))
                .sorted(Comparator.comparing(
                                (ClusterRoom cluster) -> !cluster.name().equals(heldOn))
                        .thenComparingDouble(cluster -> Shortlist.load(view.applicant.need(), cluster.forecast())))
                .map(cluster -> emptiestFirst(view.room(cluster, ending), cluster.forecast()))
                .toList();
        return Planner.reservedChoice(view).or(() -> choice(view, drained)).flatMap(choice -> {
            if (!view.needsRoom(choice)
                    || View.fit(choice.gang(), view.rooms(List.of())).isPresent()) {
                return Optional.of(Earmarks.Earmark.of(view.applicant, choice, Optional.empty(), false));
            }
            return drained.stream()
                    .flatMap(room -> Fit.on(choice.gang(), room).stream())
                    .findFirst()
                    .map(fit -> Earmarks.Earmark.of(view.applicant, choice, Optional.of(fit), false));
        });
    }

    private static Optional<Choice> choice(View view, List<Room> drained) {
        Ledger idle = view.ledger.fork();
        view.holders.in(view.queue.name()).forEach(holder -> idle.remove(holder.queue(), holder.usage()));
        FlavorSearch.Outlook outlook = new FlavorSearch.Outlook(
                item -> Math.max(view.account.quota(item), idle.available(view.account, item)),
                Optional.of(drained),
                Obstacles.Kind.ROOM);
        List<Choice> found = new ArrayList<>();
        FlavorSearch.run(
                view,
                Planner.smallest(view.applicant.need()),
                outlook,
                new Obstacles(),
                first -> found.add(first.choice()));
        return found.stream().findFirst();
    }

    /** Packing takes equal nodes in the order given, so the job is promised those that are nearest to being free. */
    private static Room emptiestFirst(Room drained, Room now) {
        Map<String, Double> freedom = new HashMap<>();
        now.nodes()
                .forEach(node -> freedom.put(
                        node.name(),
                        node.allocatable().names().stream()
                                .mapToDouble(resource -> (double) node.free().get(resource)
                                        / node.allocatable().get(resource))
                                .min()
                                .orElse(0)));
        return new Room(
                drained.cluster(),
                drained.nodes().stream()
                        .sorted(Comparator.comparing(Pool::isPlanned)
                                .thenComparingDouble(node -> -freedom.getOrDefault(node.name(), 0.0)))
                        .toList());
    }
}
