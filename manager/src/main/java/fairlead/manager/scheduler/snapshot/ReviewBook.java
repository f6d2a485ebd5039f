package fairlead.manager.scheduler.snapshot;

import fairlead.api.review.Review;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.scheduler.nodes.ClusterReviews;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.organicdesign.fp.collections.ImMap;
import org.organicdesign.fp.collections.PersistentHashMap;

/** The workers' answers to every open review. Immutable, and equal only to itself. */
public final class ReviewBook {
    public static final ReviewBook EMPTY = new ReviewBook(PersistentHashMap.empty(), Set.of());

    /** By the review's id, and then by cluster. */
    private final ImMap<String, Map<String, Review>> answers;

    private final Set<String> reviewers;

    private ReviewBook(ImMap<String, Map<String, Review>> answers, Set<String> reviewers) {
        this.answers = answers;
        this.reviewers = reviewers;
    }

    /** While the book is full, the pods of any further job are taken as they are written. */
    public ClusterReviews of(String id) {
        Map<String, Review> byCluster = answers.get(id);
        if (byCluster == null) {
            return size() < Thresholds.MAX_OPEN_REVIEWS ? new ClusterReviews(Map.of(), reviewers) : ClusterReviews.NONE;
        }
        return new ClusterReviews(byCluster, reviewers);
    }

    /** How many reviews have an answer. */
    public int size() {
        return answers.size();
    }

    /** These are the clusters that answer reviews. */
    public ReviewBook withReviewers(Set<String> clusters) {
        return clusters.equals(reviewers) ? this : new ReviewBook(answers, Set.copyOf(clusters));
    }

    /** With the cluster's answer replaced, or removed. */
    public ReviewBook with(String id, String cluster, Optional<Review> answer) {
        Map<String, Review> byCluster = new HashMap<>(answers.getOrDefault(id, Map.of()));
        if (answer.equals(Optional.ofNullable(byCluster.remove(cluster)))) {
            return this;
        }
        answer.ifPresent(review -> byCluster.put(cluster, review));
        return new ReviewBook(
                byCluster.isEmpty() ? answers.without(id) : answers.assoc(id, Map.copyOf(byCluster)), reviewers);
    }
}
