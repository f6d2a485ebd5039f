package fairlead.api.inspect;

import java.util.List;

/** Kueue's answer to {@code pendingworkloads}. Both of its versions have this form. */
public record PendingWorkloadsSummary(List<Item> items) {
    public static final int DEFAULT_LIMIT = 1000;

    /** A waiting Workload. Positions count from 0. */
    public record Item(
            Metadata metadata,
            int priority,
            String localQueueName,
            int positionInClusterQueue,
            int positionInLocalQueue) {}

    public record Metadata(String name, String namespace, String creationTimestamp, List<Owner> ownerReferences) {}

    public record Owner(String apiVersion, String kind, String name, String uid) {}
}
