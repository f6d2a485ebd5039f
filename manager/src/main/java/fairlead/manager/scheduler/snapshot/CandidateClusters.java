package fairlead.manager.scheduler.snapshot;

import fairlead.api.Names;
import fairlead.api.nodes.Requirement;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.workload.Avoidance;
import fairlead.manager.scheduler.workload.Claim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;

/**
 * The clusters of a queue, sorted out for one job.
 *
 * @param open those that could take it now, best first as far as that does not depend on their load
 * @param preferred how many of those come first because the job prefers them
 * @param passedOver the others, each with the reason
 * @param possible those that could take it some day; none if that cannot be told
 * @param complete false while a cluster that may have room is about to report
 * @param lastResort whether avoided clusters and pools are open too
 * @param alternatives present if a cluster or a pool is avoided: the clusters that it is avoided in favour of
 */
public record CandidateClusters(
        List<ClusterSnapshot> open,
        int preferred,
        List<String> passedOver,
        List<ClusterSnapshot> possible,
        boolean complete,
        boolean lastResort,
        Optional<List<ClusterSnapshot>> alternatives) {
    public static CandidateClusters of(
            Claim.Requirements need, List<String> clusters, FleetSnapshot fleet, boolean lastResort) {
        boolean avoidsAny = false;
        List<ClusterInfo> returning = new ArrayList<>();
        List<ClusterInfo> open = new ArrayList<>();
        List<String> passedOver = new ArrayList<>();
        List<ClusterInfo> selected = new ArrayList<>();
        List<String> unselected = new ArrayList<>();
        for (String name : clusters) {
            ClusterInfo site = fleet.site(name).orElse(null);
            if (site == null) {
                passedOver.add(name + " is not registered");
            } else if (!Requirement.allMatch(need.rules().required(), site.labels())) {
                unselected.add(name + " does not match " + Names.REQUIRED_CLUSTERS_ANNOTATION);
            } else {
                selected.add(site);
                Optional<String> objection = objection(need, site);
                Avoidance avoidance = need.avoided().get(name);
                if (objection.isPresent()) {
                    passedOver.add(name + " " + objection.get());
                    // Otherwise a moment without the healthy cluster would send every waiting job to the failing one.
                    if (avoidance == null && site.contact() == ClusterInfo.Contact.EXPECTED) {
                        returning.add(site);
                    }
                } else if (avoidance != null && (avoidance.backingOff() || !lastResort)) {
                    avoidsAny |= !avoidance.backingOff();
                    // First, since these are the ones that the user can act on.
                    passedOver.add(0, avoidance.why());
                } else {
                    open.add(site);
                    for (String pool : lastResort ? Set.<String>of() : site.avoidedPools()) {
                        avoidsAny = true;
                        passedOver.add("pool %s of %s did not grow in time".formatted(pool, name));
                    }
                }
            }
        }
        passedOver.addAll(unselected);
        // The sort is stable, so ties keep the order of the MultiKueueConfig.
        open.sort(Comparator.comparing(
                        (ClusterInfo site) -> !Requirement.allMatch(need.rules().preferred(), site.labels()))
                .thenComparingDouble(site -> need.rules().order() == PlacementRules.Order.CHEAPEST ? site.cost() : 0));
        boolean allKnown = selected.stream()
                .allMatch(site -> site.contact() == ClusterInfo.Contact.IN_REACH
                        || !fleet.room(site.name()).reported().isEmpty());
        return new CandidateClusters(
                rooms(open, fleet),
                (int) open.stream()
                        .filter(site -> Requirement.allMatch(need.rules().preferred(), site.labels()))
                        .count(),
                passedOver,
                allKnown ? rooms(selected, fleet) : List.of(),
                selected.stream().noneMatch(site -> site.contact() == ClusterInfo.Contact.EXPECTED),
                lastResort,
                avoidsAny
                        ? Optional.of(rooms(
                                Stream.concat(open.stream(), returning.stream()).toList(), fleet))
                        : Optional.empty());
    }

    /** The part of a room that the job may use. */
    public NodeSnapshot usable(NodeSnapshot room) {
        return lastResort ? room : room.withoutAvoidedPools();
    }

    /** The open ones, in the order of how busy they are now if that is what the job goes by. */
    List<ClusterSnapshot> bestFirst(Claim.Requirements need) {
        PlacementRules.Order order = need.rules().order();
        if (order != PlacementRules.Order.PACK && order != PlacementRules.Order.SPREAD) {
            return open;
        }
        DoubleUnaryOperator score = load -> order == PlacementRules.Order.PACK ? 1 - load : load;
        List<ClusterSnapshot> sorted = new ArrayList<>(byLoad(open.subList(0, preferred), need, score));
        sorted.addAll(byLoad(open.subList(preferred, open.size()), need, score));
        return sorted;
    }

    /**
     * The lowest score first. A cluster's load is that of the scarcest thing that the job asks for. Devices such as GPUs
     * count before all else.
     */
    public static List<ClusterSnapshot> byLoad(
            List<ClusterSnapshot> clusters, Claim.Requirements need, DoubleUnaryOperator score) {
        record Scored(ClusterSnapshot cluster, double score) {}
        List<String> asked = need.podSets().stream()
                .flatMap(podSet -> podSet.shape().footprint().names().stream())
                .toList();
        List<String> devices =
                asked.stream().filter(CandidateClusters::isDevice).toList();
        List<Scored> scored = new ArrayList<>(clusters.size());
        for (ClusterSnapshot cluster : clusters) {
            double load = asked.isEmpty() ? 0 : Double.NEGATIVE_INFINITY;
            for (String resource : devices.isEmpty() ? asked : devices) {
                load = Math.max(load, cluster.forecast().load(resource));
            }
            scored.add(new Scored(cluster, score.applyAsDouble(load)));
        }
        scored.sort((one, other) -> Double.compare(one.score(), other.score()));
        return scored.stream().map(Scored::cluster).toList();
    }

    private static Optional<String> objection(Claim.Requirements need, ClusterInfo site) {
        if (site.whyClosed().isPresent()) {
            return site.whyClosed();
        }
        if (!site.kinds().contains(need.kind())) {
            return Optional.of("does not serve " + need.kind());
        }
        if (need.resumes() && !site.resumable().contains(need.kind())) {
            return Optional.of(
                    "cannot continue a job that has done work (upgrade its agent, and apply deploy/agent-rbac.yaml there)");
        }
        return site.namespaces().isEmpty() || site.namespaces().contains(need.namespace())
                ? Optional.empty()
                : Optional.of("has no namespace " + need.namespace());
    }

    private static boolean isDevice(String resource) {
        return resource.contains("/");
    }

    private static List<ClusterSnapshot> rooms(List<ClusterInfo> sites, FleetSnapshot fleet) {
        return sites.stream().map(site -> fleet.room(site.name())).toList();
    }
}
