package fairlead.agent.core.copy;

import fairlead.agent.limits.Timeouts;
import fairlead.api.Attempt;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.pods.GatedKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Bulk;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.PodSelector;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the watch and the replies to requests have shown of one attempt's copy. */
public final class CopyTracker {

    private final Attempt attempt;
    private final String origin;
    private final Consumer<Copy> onSeen;
    private final Set<String> deletedUids = new HashSet<>();
    private final CopyResult result = new CopyResult();

    private ObjectKey key;
    private @Nullable JobKind kind;
    private @Nullable Copy latest;
    private boolean watched;
    private @Nullable Instant lookUpAt;

    /** {@code onSeen} is given the latest version each time the copy is seen to exist. */
    public CopyTracker(Attempt attempt, String origin, String namespace, Consumer<Copy> onSeen) {
        this.attempt = attempt;
        this.origin = origin;
        this.onSeen = onSeen;
        this.key = new ObjectKey(namespace, "");
    }

    /** The name is empty if the attempt is known only by its pods or by an order to remove it. */
    public ObjectKey key() {
        return key;
    }

    public Optional<JobKind> kind() {
        return Optional.ofNullable(kind);
    }

    public Optional<Copy> latest() {
        return Optional.ofNullable(latest);
    }

    public Optional<Copy> running() {
        return latest().filter(seen -> !seen.meta().deleting() && !seen.kind().isSuspended(seen.object()));
    }

    public CopyResult result() {
        return result;
    }

    /** The UIDs of the attempt's copy and pods that are known to be deleted. */
    public Set<String> deletedUids() {
        return deletedUids;
    }

    /** The labels that the copy and the jobs below it carry. Those that Kueue started carry none of the attempt's. */
    public Map<String, String> labels() {
        return attempt.isInherited() ? Map.of() : attempt.labels(origin);
    }

    /** Whether a pod or a pod template with this metadata is the attempt's. */
    public boolean owns(JsonNode metadata) {
        return Attempt.ofPod(key.namespace(), metadata, origin).equals(Optional.of(attempt));
    }

    /** The attempt's pods in a reply to {@link #listPods}. */
    public Stream<JsonNode> podsIn(JsonNode list) {
        return list.path("items").valueStream().filter(pod -> !attempt.isInherited() || owns(pod.path("metadata")));
    }

    public Request listPods() {
        // Kueue may start a StatefulSet's pod without the label that its other pods on a worker have.
        Map<String, String> labels = attempt.isInherited() && kind instanceof ReplicatedKind
                ? Map.of(PodNames.MANAGED, "true")
                : PodSelector.labelsOnWorker(attempt, origin);
        Request list = Request.list(ResourceType.POD, key.namespace(), labels);
        // A pod is its own only pod, although the other members of its group have the same labels.
        return kind instanceof PodKind ? list.with("fieldSelector", "metadata.name=" + key.name()) : list;
    }

    public void expect(JobKind jobKind, ObjectKey job) {
        kind = jobKind;
        key = job;
    }

    public void watched(Copy seen) {
        if (observe(seen)) {
            watched = true;
            lookUpAt = null;
        }
    }

    /** Takes in an object from a reply, and returns whether it is this attempt's copy. */
    public boolean learn(ObjectNode object, Instant now) {
        Meta meta = Meta.of(object);
        if (kind == null || !Copies.attemptOf(kind, meta, origin).equals(Optional.of(attempt))) {
            return false;
        }
        if (observe(new Copy(kind, meta, object)) && !watched) {
            lookUpAt = now.plus(Timeouts.COPY_WATCH_LAG);
        }
        return true;
    }

    /** Takes in the reply to a write to this version of the copy, and returns whether the reply was conclusive. */
    public boolean changed(Copy version, Reply reply, Instant now) {
        if (reply.isNotFound()) {
            deleted(version.meta().uid());
        } else if (reply.isAppliedOrStale() && !(reply instanceof Reply.Ok ok && learn(ok.body(), now))) {
            lookUpAt = now;
        }
        return reply.isAppliedOrStale();
    }

    public void deleted(String uid) {
        deletedUids.add(uid);
        if (latest != null && latest.meta().uid().equals(uid)) {
            latest = null;
        }
    }

    /** When the API server should be asked for the copy, because what is known here may be out of date. */
    public Optional<Instant> lookUpAt() {
        return Optional.ofNullable(lookUpAt);
    }

    public void lookUpAt(Instant time) {
        lookUpAt = time;
    }

    public void lookedUp() {
        lookUpAt = null;
    }

    /** A merge patch replaces a list whole, so the bulk is kept, packed, for a kind whose edits may touch the list that holds it. */
    private static Copy withoutBulk(Copy seen) {
        JobKind kind = seen.kind();
        boolean mayBeWrittenBack = kind instanceof GatedKind
                || !kind.liveFields().isEmpty()
                || (kind.resizer().isPresent() && !seen.isBatchJob());
        return new Copy(kind, seen.meta(), mayBeWrittenBack ? Bulk.packed(seen.object()) : Bulk.dropped(seen.object()));
    }

    /** Replies and the watch overtake each other, so an older version never replaces a newer one. */
    private boolean observe(Copy seen) {
        if (deletedUids.contains(seen.meta().uid())) {
            return false;
        }
        if (latest == null || !seen.meta().isOlderThan(latest.meta())) {
            latest = withoutBulk(seen);
        }
        expect(seen.kind(), seen.meta().key());
        onSeen.accept(latest);
        result.observe(seen);
        if (result.hasEnded()) {
            latest = latest.withOnlyItsStatus();
        }
        return true;
    }
}
