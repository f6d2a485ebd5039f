package fairlead.agent.core.copy;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import java.math.BigInteger;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides whether a copy's final status is the job's result. It is not if the copy was deleted first, since the deletion
 * kills pods and the copy's controller then reports a failure, or even a success.
 *
 * <p>A copy that is first seen both ended and deleted does not show which came first: its timestamps are in whole
 * seconds. The order is then read from the copy's earlier versions, which the API server keeps until etcd is compacted.
 * Only when those are gone do the timestamps decide.
 */
public final class CopyResult {
    private enum Status {
        NONE_YET,
        IN_DOUBT,
        ENDED,
        STORED_ON_HUB,
        DELETED_FIRST
    }

    private Status status = Status.NONE_YET;
    /** The copy as it ended, or its oldest known version while in doubt. It is kept even if the copy is removed. */
    private @Nullable Copy version;

    private int historyReads;

    /** The version of the copy whose status is the job's result. */
    public Optional<Copy> get() {
        return hasEnded() ? Optional.ofNullable(version) : Optional.empty();
    }

    public boolean hasEnded() {
        return status == Status.ENDED || status == Status.STORED_ON_HUB;
    }

    public boolean isInDoubt() {
        return status == Status.IN_DOUBT;
    }

    public boolean isStoredOnHub() {
        return status == Status.STORED_ON_HUB;
    }

    public void markStoredOnHub() {
        if (hasEnded()) {
            status = Status.STORED_ON_HUB;
        }
    }

    /** Takes any version of the copy, in any order. */
    void observe(Copy seen) {
        if (status == Status.DELETED_FIRST) {
            return;
        }
        Copy ended = seen.result().map(Copy::withOnlyItsStatus).orElse(null);
        if (hasEnded()) {
            version = ended == null ? version : ended;
        } else if (ended != null) {
            // An aggregated API server may use resourceVersions that are not numbers, and so have no known predecessor.
            boolean hasHistory = seen.meta().resourceVersion().matches("[0-9]+");
            status = seen.meta().deleting() && hasHistory ? Status.IN_DOUBT : Status.ENDED;
            version = version == null || hasEnded() || seen.meta().isOlderThan(version.meta()) ? ended : version;
        } else if (seen.meta().deleting()) {
            status = Status.DELETED_FIRST;
        }
    }

    /** Lists the copy as it was just before its oldest known version. Call only while the result is in doubt. */
    public Exchange readEarlierVersion() {
        Copy oldest = Objects.requireNonNull(version);
        Meta meta = oldest.meta();
        BigInteger justBefore = new BigInteger(meta.resourceVersion()).subtract(BigInteger.ONE);
        Request list = Request.list(oldest.kind().type(), meta.key().namespace(), Map.of())
                .with("fieldSelector", "metadata.name=" + meta.name())
                .with("resourceVersion", justBefore.toString())
                .with("resourceVersionMatch", "Exact");
        return new Exchange(list, (reply, now) -> earlierVersionListed(oldest, reply));
    }

    private boolean earlierVersionListed(Copy later, Reply reply) {
        JsonNode item = reply instanceof Reply.Ok ok ? ok.body().at("/items/0") : Json.object();
        Meta meta = Meta.of(item);
        boolean isEarlierVersion = meta.uid().equals(later.meta().uid()) && meta.isOlderThan(later.meta());
        if (isEarlierVersion) {
            observe(new Copy(later.kind(), meta, (ObjectNode) item));
        }
        boolean canLearnMore = isEarlierVersion ? meta.deleting() : reply.isTransient();
        if (isInDoubt() && (!canLearnMore || ++historyReads >= Timeouts.MAX_HISTORY_READS)) {
            status = Status.ENDED;
        }
        return isEarlierVersion || !isInDoubt();
    }
}
