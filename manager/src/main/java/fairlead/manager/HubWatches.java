package fairlead.manager;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.PodSelector;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.fleet.Fleet;
import fairlead.manager.hub.CatchUp;
import fairlead.manager.hub.FollowableObjects;
import fairlead.manager.hub.JobWatches;
import fairlead.manager.logs.JobLogs;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.Watch;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** All that a manager watches on the hub, as a standby and as the leader. Use from one Vert.x context. */
final class HubWatches {
    /** Those who hear of the changes. */
    record Listeners(Consumer<Event> core, JobLogs logs, Fleet fleet) {}

    /** How a new leader learns that a watch has caught up. */
    private enum Proof {
        LIST,
        MARK,
        /** Nothing is decided on the objects. The watch only reconnects, in case it has died with the last leader's node. */
        NONE
    }

    private final Context context;
    private final KubeClient hub;
    private final ManagerSettings settings;
    private final JobWatches jobs;
    private final FollowableObjects followable;
    private final Listeners listeners;
    private final Map<Watch, Proof> watches = new LinkedHashMap<>();
    private Future<?> caughtUp = Future.succeededFuture();

    HubWatches(
            Context context,
            KubeClient hub,
            ManagerSettings settings,
            JobWatches jobs,
            FollowableObjects followable,
            Listeners listeners) {
        this.context = context;
        this.hub = hub;
        this.settings = settings;
        this.jobs = jobs;
        this.followable = followable;
        this.listeners = listeners;
    }

    /** {@code running} are the watches that the manager has opened earlier. */
    void start(String clusterId, List<Watch> running) {
        running.forEach(watch -> watches.put(watch, Proof.LIST));
        Core.watchedTypes()
                .forEach(type -> watch(ApiPath.of(type), type.equals(HubTypes.WORKLOAD) ? Proof.MARK : Proof.LIST));
        watch(ApiPath.of(ResourceType.CONFIG_MAP).in(settings.namespace()).labelled(Names.LEDGER_LABEL), Proof.MARK);
        followable.start(clusterId);
        watch(ApiPath.of(ResourceType.SECRET).in(settings.namespace()).labelled(JobLogs.OTHER_SECRETS), Proof.LIST);
        watches.put(hub.watch(listeners.logs().secrets(), this::tellLogs), Proof.NONE);
        for (String hubLocal :
                List.of(Names.WORKLOAD_UID_LABEL + ",!" + Names.ORIGIN_LABEL, PodSelector.INHERITED_ON_HUB)) {
            watch(Watch.UNFINISHED_PODS.labelled(hubLocal), Proof.MARK);
            Consumer<Change> failed = change -> listeners.core().accept(new Event.FailedHubPod(change));
            watches.put(hub.watch(Watch.FAILED_PODS.labelled(hubLocal), failed), Proof.MARK);
        }
    }

    /** Keeps {@link #refresh} from returning true until every watch has delivered all that the hub has stored by now. */
    void catchUp(CatchUp catchUp) {
        List<Future<?>> proofs = new ArrayList<>();
        watches.forEach((watch, proof) -> proofs.add(
                switch (proof) {
                    case LIST -> catchUp.byList(watch);
                    case MARK -> catchUp.byMark(watch);
                    case NONE -> {
                        watch.reconnect();
                        yield Future.succeededFuture();
                    }
                }));
        followable.reconnect();
        jobs.catchUp(catchUp);
        caughtUp = Future.all(proofs);
    }

    /** Call regularly. Returns whether the listeners have been given all of the hub's objects. */
    boolean refresh() {
        return jobs.refresh()
                && followable.isSettled()
                && caughtUp.succeeded()
                && watches.keySet().stream().allMatch(watch -> watch.listed().isComplete());
    }

    /** Why the hub is out of sight. A relist that advances is like a watch that lags, however long it takes. */
    Optional<String> trouble() {
        return watches.keySet().stream()
                .filter(watch -> !watch.isListing())
                .flatMap(watch -> watch.trouble().stream())
                .findFirst();
    }

    void stop() {
        watches.keySet().forEach(Watch::stop);
        jobs.stop();
        followable.stop();
    }

    /** The core hears of a change first, so it knows a cluster before the fleet reports on it. Secrets never reach it. */
    private void watch(ApiPath collection, Proof proof) {
        Watch watch = hub.watch(collection, change -> {
            if (collection.type().equals(HubTypes.WORKLOAD)
                    && settings.aggregatedApi().isPresent()) {
                tellLogs(change);
            }
            if (!collection.type().equals(ResourceType.SECRET)) {
                listeners.core().accept(new Event.Observed(change));
            }
            if (Fleet.TYPES.contains(collection.type())) {
                context.runOnContext(unused -> listeners.fleet().observe(change));
            }
        });
        watches.put(watch, proof);
    }

    private void tellLogs(Change change) {
        context.runOnContext(unused -> listeners.logs().observe(change));
    }
}
