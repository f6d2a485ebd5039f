package fairlead.manager.lifecycle;

import fairlead.api.Attempt;
import fairlead.api.Digests;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.Copies;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.PodSet;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.Resolved;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** A job on the hub that has a queue label. */
public record HubJob(JobKind kind, Meta meta, ObjectNode object, List<PodSet> podSets, String digest) {
    private static final int NAME_HASH_LENGTH = 5;
    private static final int MAX_NAME_LENGTH = 253;

    public static HubJob parse(JobKind kind, ObjectNode object) {
        String digest =
                Digests.sha256(Json.canonical(Copies.portableSpec(kind, object)).toString());
        return new HubJob(kind, Meta.of(object), object, kind.podSets(object), digest.substring(0, 16));
    }

    /**
     * The name that Kueue gives the job's Workload. It is the only link between the two: a name cannot be edited,
     * so no Workload can be pointed at someone else's job.
     */
    public static ObjectKey workloadKey(ResourceType type, ObjectKey job, String uid) {
        String hash = Digests.sha1(String.join("\n", type.kind(), type.group(), job.name(), uid));
        String prefix = type.kind().toLowerCase(Locale.ROOT) + "-" + job.name();
        int room = MAX_NAME_LENGTH - 1 - NAME_HASH_LENGTH;
        return new ObjectKey(
                job.namespace(),
                prefix.substring(0, Math.min(prefix.length(), room)) + "-" + hash.substring(0, NAME_HASH_LENGTH));
    }

    ObjectKey localQueue() {
        return new ObjectKey(meta.key().namespace(), meta.labels().getOrDefault(Names.QUEUE_LABEL, ""));
    }

    Resolved<Priority> priority(Catalog catalog) {
        String podClass = kind.templates(object).stream()
                .map(template -> Json.text(object.at(template.path()).at("/spec/priorityClassName")))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("");
        return catalog.priority(meta.labels().getOrDefault(Names.PRIORITY_CLASS_LABEL, ""), podClass);
    }

    boolean isSuspended() {
        return kind.isSuspended(object);
    }

    boolean isHeldByOwner() {
        return isSuspended() && meta.annotations().containsKey(Names.STARTED_ANNOTATION);
    }

    boolean hasStarted(Attempt attempt) {
        return attempt.id().equals(meta.annotations().get(Names.STARTED_ANNOTATION));
    }

    Optional<JobKind.Outcome> outcome() {
        return kind.outcome(object);
    }

    @Override
    public String toString() {
        return kind.type().kind() + " " + meta.key();
    }
}
