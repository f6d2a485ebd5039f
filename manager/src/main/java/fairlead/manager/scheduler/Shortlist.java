package fairlead.manager.scheduler;

import fairlead.api.Names;
import fairlead.api.nodes.Requirement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The clusters of a queue, sorted out for one job.
 *
 * @param open those that could take it now, best first
 * @param passedOver the others, each with the reason
 * @param possible those that could take it some day; none if that cannot be told
 * @param complete false while a cluster that may have room is about to report
 */
record Shortlist(List<ClusterRoom> open, List<String> passedOver, List<ClusterRoom> possible, boolean complete) {
    static Shortlist of(Claim.Need need, List<String> clusters, Clusters fleet) {
        List<Site> open = new ArrayList<>();
        List<String> passedOver = new ArrayList<>();
        List<Site> selected = new ArrayList<>();
        List<String> unselected = new ArrayList<>();
        for (String name : clusters) {
            Site site = fleet.site(name).orElse(null);
            if (site == null) {
                passedOver.add(name + " is not registered");
            } else if (!Requirement.allMatch(need.rules().required(), site.labels())) {
                unselected.add(name + " does not match " + Names.REQUIRED_CLUSTERS_ANNOTATION);
            } else {
                selected.add(site);
                Optional<String> objection = objection(need, site);
                if (objection.isPresent()) {
                    passedOver.add(name + " " + objection.get());
                } else if (need.avoided().containsKey(name)) {
                    // First, since these are the ones that the user can act on.
                    passedOver.add(0, need.avoided().get(name));
                } else {
                    open.add(site);
                    site.avoidedPools()
                            .forEach(
                                    pool -> passedOver.add("pool %s of %s did not grow in time".formatted(pool, name)));
                }
            }
        }
        passedOver.addAll(unselected);
        // The sort is stable, so ties keep the order of the MultiKueueConfig.
        open.sort(Comparator.comparing(
                        (Site site) -> !Requirement.allMatch(need.rules().preferred(), site.labels()))
                .thenComparingDouble(site -> score(need, site, fleet)));
        boolean allKnown = selected.stream()
                .allMatch(site -> site.contact() == Site.Contact.IN_REACH
                        || !fleet.room(site.name()).reported().isEmpty());
        return new Shortlist(
                rooms(open, fleet),
                passedOver,
                allKnown ? rooms(selected, fleet) : List.of(),
                selected.stream().noneMatch(site -> site.contact() == Site.Contact.EXPECTED));
    }

    /** How busy a cluster is, in the scarcest thing that the job asks for. Devices such as GPUs count before all else. */
    static double load(Claim.Need need, Room room) {
        List<String> asked = need.podSets().stream()
                .flatMap(podSet -> podSet.shape().footprint().names().stream())
                .toList();
        boolean asksForDevices = asked.stream().anyMatch(Shortlist::isDevice);
        return asked.stream()
                .filter(resource -> !asksForDevices || isDevice(resource))
                .mapToDouble(room::load)
                .max()
                .orElse(0);
    }

    private static Optional<String> objection(Claim.Need need, Site site) {
        if (!site.closed().isEmpty()) {
            return Optional.of(site.closed());
        }
        if (!site.kinds().contains(need.kind())) {
            return Optional.of("does not serve " + need.kind());
        }
        return site.namespaces().isEmpty() || site.namespaces().contains(need.namespace())
                ? Optional.empty()
                : Optional.of("has no namespace " + need.namespace());
    }

    /** Lower is better. */
    private static double score(Claim.Need need, Site site, Clusters fleet) {
        return switch (need.rules().order()) {
            case CHEAPEST -> site.cost();
            case LIST_ORDER -> 0;
            case PACK -> 1 - load(need, fleet.room(site.name()).forecast());
            case SPREAD -> load(need, fleet.room(site.name()).forecast());
        };
    }

    private static boolean isDevice(String resource) {
        return resource.contains("/");
    }

    private static List<ClusterRoom> rooms(List<Site> sites, Clusters fleet) {
        return sites.stream().map(site -> fleet.room(site.name())).toList();
    }
}
