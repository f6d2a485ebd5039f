package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodToleration;
import fairlead.api.review.PodChanges;
import fairlead.api.review.Review;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the workers have said of one job's pods.
 *
 * @param reviewers the clusters that can be asked; any other takes the pods as they are written
 */
public record ClusterReviews(Map<String, Review> byCluster, Set<String> reviewers) {
    public static final ClusterReviews NONE = new ClusterReviews(Map.of(), Set.of());

    /** Empty if the cluster has yet to answer. */
    public Optional<Review> of(String cluster) {
        Review review = byCluster.get(cluster);
        return review != null || reviewers.contains(cluster)
                ? Optional.ofNullable(review)
                : Optional.of(Review.AS_WRITTEN);
    }

    /** The pod sets as the cluster would admit them or, until it has answered, at best. */
    public List<PodSet> applyTo(List<PodSet> podSets, String cluster) {
        return of(cluster).map(review -> review.applyTo(podSets)).orElseGet(() -> atBest(podSets, List.of()));
    }

    public Map<String, Review.Objection> objections() {
        Map<String, Review.Objection> objections = new HashMap<>();
        byCluster.forEach((cluster, review) -> {
            if (review.objection() != null) {
                objections.put(cluster, review.objection());
            }
        });
        return objections;
    }

    /** Whether a count of places decides the fit on every cluster, if it does for the pods as they are written. */
    boolean keepPodsPlain() {
        return byCluster.values().stream()
                .flatMap(review -> review.changes().values().stream())
                .allMatch(PodChanges::keepsPodsPlain);
    }

    /**
     * The most that a worker's admission usually does for pods: it adds tolerations, and leaves the shares of a device to
     * another scheduler. It may also have the pods that these seek, which it reports only once asked. A cluster where the pods would fit like this is worth asking.
     */
    static List<PodSet> atBest(List<PodSet> podSets, List<String> deviceShares) {
        return podSets.stream()
                .map(podSet -> podSet.withInterPod(podSet.interPod().withAffinities(List.of()))
                        .withShape(podSet.shape()
                                .with(Map.of(), List.of(PodToleration.ANY))
                                .withRequests(podSet.shape().requests().without(deviceShares))))
                .toList();
    }
}
