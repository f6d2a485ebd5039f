package fairlead.manager.core.status;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Events;
import fairlead.api.kube.Finalizers;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workers.OrphanReconciler;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.queues.AdmissionChecks;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * Kueue's finalizer on ClusterQueues, flavors, admission checks and Topologies, which delays their deletion while they
 * are in use. Each object gets the finalizer as soon as it is seen, so an admission costs no extra write.
 */
public final class InUseFinalizers {
    private final ObjectCache objects;
    private final WorkloadCache workloads;
    private final OrphanReconciler orphans;
    /** The UIDs of the objects whose delayed deletion has been explained in an event. */
    private final Set<String> explained = new HashSet<>();

    public InUseFinalizers(ObjectCache objects, WorkloadCache workloads, OrphanReconciler orphans) {
        this.objects = objects;
        this.workloads = workloads;
        this.orphans = orphans;
    }

    /** The finalizers to add and to remove now. */
    public List<Request> patches() {
        List<Request> patches = new ArrayList<>();
        forEach(
                object -> !hasFinalizer(object) && !isDeleting(object),
                (type, meta) -> patches.add(Request.patch(type, meta, Finalizers.adding(meta, Names.FINALIZER))));
        forEach(object -> hasFinalizer(object) && isDeleting(object), (type, meta) -> {
            if (use(type, meta.name()).isEmpty()) {
                patches.add(Request.patch(type, meta, Finalizers.removing(meta, Names.FINALIZER)));
            }
        });
        return patches;
    }

    /** One event for each deletion that has begun to wait. Flavors and Topologies have no status that could say why. */
    public List<Request> takeEvents(Instant now) {
        List<Request> events = new ArrayList<>();
        Set<String> deleting = new HashSet<>();
        forEach(InUseFinalizers::isDeleting, (type, meta) -> {
            if (deleting.add(meta.uid()) && !explained.contains(meta.uid())) {
                use(type, meta.name()).ifPresent(use -> {
                    explained.add(meta.uid());
                    String text = "The deletion of %s %s waits, because %s".formatted(type.kind(), meta.name(), use);
                    events.add(Events.warning(type, meta, new Problem("InUse", text), now));
                });
            }
        });
        explained.retainAll(deleting);
        return events;
    }

    private void forEach(Predicate<JsonNode> which, BiConsumer<ResourceType, Meta> action) {
        for (ResourceType type : HubTypes.KEPT_WHILE_IN_USE) {
            objects.list(type).stream().filter(which).forEach(object -> action.accept(type, Meta.of(object)));
        }
    }

    private static boolean isDeleting(JsonNode object) {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    private static boolean hasFinalizer(JsonNode object) {
        return object.path("metadata")
                .path("finalizers")
                .valueStream()
                .map(Json::text)
                .anyMatch(Names.FINALIZER::equals);
    }

    /** What uses the object, with the remedy, as a clause for the event. */
    private Optional<String> use(ResourceType type, String name) {
        if (type.equals(HubTypes.CLUSTER_QUEUE)) {
            return admittedWith(admission -> admission.clusterQueue().equals(name));
        }
        if (type.equals(HubTypes.FLAVOR)) {
            return namedBy(
                            HubTypes.CLUSTER_QUEUE,
                            queue -> QueueStatuses.flavorsOf(queue)
                                    .anyMatch(flavor ->
                                            Json.text(flavor.path("name")).equals(name)))
                    .or(() -> admittedWith(admission -> admission.flavorNames().contains(name)));
        }
        return type.equals(HubTypes.CHECK)
                ? namedBy(
                        HubTypes.CLUSTER_QUEUE,
                        queue -> AdmissionChecks.namedBy(queue).contains(name))
                : namedBy(
                        HubTypes.FLAVOR,
                        flavor -> Json.text(flavor.at("/spec/topologyName")).equals(name));
    }

    private Optional<String> admittedWith(Predicate<Admission> uses) {
        if (workloads.admissions().anyMatch(uses)) {
            return Optional.of(
                    "jobs hold its quota. Let them end, or set stopPolicy: HoldAndDrain on their ClusterQueue.");
        }
        if (orphans.admissions().anyMatch(uses)) {
            return Optional.of(
                    "copies that no Workload accounts for hold its quota. Let them end, or run fairlead discard.");
        }
        return Optional.of("a worker has yet to report what it runs, which takes a minute at most.")
                .filter(why -> orphans.expectsOrphans());
    }

    private Optional<String> namedBy(ResourceType type, Predicate<JsonNode> namesIt) {
        return objects.list(type).stream()
                .filter(namesIt)
                .findFirst()
                .map(user -> "%s %s names it. Change or delete that.".formatted(type.kind(), ObjectKey.of(user)));
    }
}
