package fairlead.manager.core.status;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Events;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workers.OrphanReconciler;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.queues.AdmissionChecks;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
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

    /** The finalizers to add and remove now. A deletion that waits gets one event, as a flavor has no status to say why. */
    public List<Request> reconcile(Consumer<Request> events, Instant now) {
        List<Request> patches = new ArrayList<>();
        Set<String> waiting = new HashSet<>();
        for (ResourceType type : HubTypes.KEPT_WHILE_IN_USE) {
            for (JsonNode object : objects.list(type)) {
                Meta meta = Meta.of(object);
                boolean hasFinalizer = meta.finalizers().contains(Names.FINALIZER);
                Optional<String> use = meta.deleting() ? use(type, meta.name()) : Optional.empty();
                if (use.isPresent()) {
                    waiting.add(meta.uid());
                    if (explained.add(meta.uid())) {
                        String text = "The deletion of %s %s waits, because %s"
                                .formatted(type.kind(), meta.name(), use.get());
                        events.accept(Events.warning(type, meta, new Problem("InUse", text), now));
                    }
                } else if (meta.deleting() && hasFinalizer) {
                    patches.add(Request.patch(type, meta, meta.removeFinalizerPatch(Names.FINALIZER)));
                } else if (!meta.deleting() && !hasFinalizer) {
                    patches.add(Request.patch(type, meta, meta.addFinalizerPatch(Names.FINALIZER)));
                }
            }
        }
        explained.retainAll(waiting);
        return patches;
    }

    /** What uses the object, with the remedy, as a clause for the event. */
    private Optional<String> use(ResourceType type, String name) {
        if (type.equals(HubTypes.CLUSTER_QUEUE)) {
            return admittedWith(admission -> admission.clusterQueue().equals(name));
        }
        if (type.equals(HubTypes.FLAVOR)) {
            return namedBy(
                            HubTypes.CLUSTER_QUEUE,
                            name,
                            queue -> QueueCatalog.resourcesByFlavor(queue).keySet())
                    .or(() -> admittedWith(admission -> admission.flavorNames().contains(name)));
        }
        return type.equals(HubTypes.CHECK)
                ? namedBy(HubTypes.CLUSTER_QUEUE, name, AdmissionChecks::namedBy)
                : namedBy(HubTypes.FLAVOR, name, flavor -> Set.of(Json.text(flavor.at("/spec/topologyName"))));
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

    private Optional<String> namedBy(
            ResourceType type, String name, Function<JsonNode, Collection<String>> references) {
        return objects.list(type).stream()
                .filter(user -> references.apply(user).contains(name))
                .findFirst()
                .map(user -> "%s %s names it. Change or delete that.".formatted(type.kind(), ObjectKey.of(user)));
    }
}
