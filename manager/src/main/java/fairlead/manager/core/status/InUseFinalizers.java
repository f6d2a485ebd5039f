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
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Kueue's finalizer on ClusterQueues, flavors, admission checks and Topologies, which delays their deletion while they
 * are in use. Each gets it as soon as it is seen, so it costs a job no write.
 */
public final class InUseFinalizers {
    private final ObjectCache shelf;
    private final WorkloadCache entries;
    private final OrphanReconciler reckoning;
    /** The UIDs of the objects that have had the event which says why their deletion waits. */
    private final Set<String> told = new HashSet<>();

    public InUseFinalizers(ObjectCache shelf, WorkloadCache entries, OrphanReconciler reckoning) {
        this.shelf = shelf;
        this.entries = entries;
        this.reckoning = reckoning;
    }

    /** The finalizers to add and to remove now. */
    public List<Request> patches() {
        List<Request> patches = new ArrayList<>();
        forEachObject((type, meta) -> {
            boolean has = meta.finalizers().contains(Names.FINALIZER);
            if (!has && !meta.deleting()) {
                patches.add(Request.patch(type, meta, Finalizers.adding(meta, Names.FINALIZER)));
            } else if (has && meta.deleting() && use(type, meta.name()).isEmpty()) {
                patches.add(Request.patch(type, meta, Finalizers.removing(meta, Names.FINALIZER)));
            }
        });
        return patches;
    }

    /** One event for each deletion that has begun to wait. Flavors and Topologies have no status to say it in. */
    public List<Request> takeEvents(Instant now) {
        List<Request> events = new ArrayList<>();
        Set<String> deleting = new HashSet<>();
        forEachObject((type, meta) -> {
            if (meta.deleting() && deleting.add(meta.uid()) && !told.contains(meta.uid())) {
                use(type, meta.name()).ifPresent(use -> {
                    told.add(meta.uid());
                    String text = "The deletion of %s %s waits, because %s".formatted(type.kind(), meta.name(), use);
                    events.add(Events.warning(type, meta, new Problem("InUse", text), now));
                });
            }
        });
        told.retainAll(deleting);
        return events;
    }

    private void forEachObject(BiConsumer<ResourceType, Meta> action) {
        HubTypes.KEPT_WHILE_IN_USE.forEach(
                type -> shelf.list(type).forEach(object -> action.accept(type, Meta.of(object))));
    }

    /** What uses an object, and how to end that. */
    private Optional<String> use(ResourceType type, String name) {
        if (type.equals(HubTypes.CLUSTER_QUEUE)) {
            return admittedWith(admission -> admission.clusterQueue().equals(name));
        }
        if (type.equals(HubTypes.FLAVOR)) {
            return namedBy(HubTypes.CLUSTER_QUEUE, queue -> flavorsOf(queue).anyMatch(name::equals))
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
        if (entries.admissions().anyMatch(uses)) {
            return Optional.of(
                    "jobs hold its quota. Let them end, or set stopPolicy: HoldAndDrain on their ClusterQueue.");
        }
        if (reckoning.admissions().anyMatch(uses)) {
            return Optional.of(
                    "copies that no Workload accounts for hold its quota. Let them end, or run fairlead discard.");
        }
        return Optional.of("a worker has yet to report what it runs, which takes a minute at most.")
                .filter(why -> reckoning.expectsOrphans());
    }

    private Optional<String> namedBy(ResourceType type, Predicate<JsonNode> namesIt) {
        return shelf.list(type).stream()
                .filter(namesIt)
                .findFirst()
                .map(user -> "%s %s names it. Change or delete that.".formatted(type.kind(), ObjectKey.of(user)));
    }

    private static Stream<String> flavorsOf(JsonNode queue) {
        return queue.at("/spec/resourceGroups")
                .valueStream()
                .flatMap(group -> group.path("flavors").valueStream())
                .map(flavor -> Json.text(flavor.path("name")));
    }
}
