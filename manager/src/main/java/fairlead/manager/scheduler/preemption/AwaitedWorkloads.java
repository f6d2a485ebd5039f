package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Picks, among the workloads that are leaving already, the ones that a preemptor waits for. */
final class AwaitedWorkloads {
    private final Set<String> relatives;
    private final FlavorAssignment choice;
    private final Optional<Fit> fit;
    private final Map<FlavorResource, Long> missingQuota = new HashMap<>();
    private final Map<String, Resources> missingRoom = new HashMap<>();

    private AwaitedWorkloads(WorkloadView view, FlavorAssignment choice, Optional<Fit> fit) {
        this.relatives = view.account.root().queues().map(QuotaNode::name).collect(Collectors.toSet());
        this.choice = choice;
        this.fit = fit;
    }

    /** No more than make up for what the job lacks beside its new victims, and nobody else's where that can be helped. */
    static List<ObjectKey> of(WorkloadView view, FlavorAssignment choice, Optional<Fit> fit, List<Victim> victims) {
        AwaitedWorkloads search = new AwaitedWorkloads(view, choice, fit);
        List<AdmittedWorkload> leavers =
                view.holders.leaving().stream().filter(search::mayHelp).toList();
        if (leavers.isEmpty()) {
            return List.of();
        }
        WorkloadView now = view.forStartingNow();
        search.measure(now);
        victims.forEach(victim -> search.countOn(victim.holder()));
        List<AdmittedWorkload> unclaimedFirst = new ArrayList<>(leavers);
        // A leaver on the job's own nodes frees quota too, so it goes before one that frees only quota.
        unclaimedFirst.sort(Comparator.comparing(
                        (AdmittedWorkload leaver) -> now.handover.workloads().contains(leaver.key()))
                .thenComparing(leaver -> !search.isOnItsNodes(leaver)));
        List<AdmittedWorkload> needed = new ArrayList<>();
        for (AdmittedWorkload leaver : unclaimedFirst) {
            if (search.countOn(leaver)) {
                needed.add(leaver);
            }
        }
        // Amounts do not show a pod that the job's anti-affinity shuns, nor one that has no node yet.
        return (needed.isEmpty() && victims.isEmpty() ? leavers : needed)
                .stream().map(AdmittedWorkload::key).toList();
    }

    private boolean mayHelp(AdmittedWorkload leaver) {
        return (relatives.contains(leaver.queue())
                        && leaver.usesAnyOf(choice.usage().items()))
                || isOnItsCluster(leaver);
    }

    private boolean isOnItsCluster(AdmittedWorkload holder) {
        return fit.isPresent() && fit.get().cluster().equals(holder.cluster());
    }

    private boolean isOnItsNodes(AdmittedWorkload holder) {
        return isOnItsCluster(holder)
                && !Collections.disjoint(
                        missingRoom.keySet(), holder.occupancy().bound().keySet());
    }

    private void measure(WorkloadView now) {
        if (now.applicant.reservation().isEmpty()) {
            choice.usage().amounts().forEach((item, amount) -> missingQuota.put(item, amount - now.balance(item)));
        }
        fit.ifPresent(found -> {
            for (PodSet podSet : found.podSets()) {
                found.nodes()
                        .of(podSet.name())
                        .forEach((node, pods) -> missingRoom.merge(
                                node, podSet.shape().footprint().times(pods), Resources::plus));
            }
            NodeSnapshot room = now.open().stream()
                    .filter(cluster -> cluster.name().equals(found.cluster()))
                    .map(cluster -> now.left(cluster.forecast()))
                    .findFirst()
                    .orElseThrow();
            missingRoom.replaceAll(
                    (node, needed) -> needed.minus(room.node(room.indexOf(node)).free()));
        });
    }

    /** Takes what a workload frees off what is missing, and returns whether any of it was missing. */
    private boolean countOn(AdmittedWorkload holder) {
        boolean helps = false;
        if (relatives.contains(holder.queue())) {
            for (Map.Entry<FlavorResource, Long> missing : missingQuota.entrySet()) {
                long freed = holder.usage().get(missing.getKey());
                if (missing.getValue() > 0 && freed > 0) {
                    missing.setValue(missing.getValue() - freed);
                    helps = true;
                }
            }
        }
        if (isOnItsCluster(holder)) {
            for (Map.Entry<String, Resources> freed : holder.occupancy().bound().entrySet()) {
                Resources before = missingRoom.getOrDefault(freed.getKey(), Resources.NONE);
                Resources after = before.minus(freed.getValue());
                missingRoom.replace(freed.getKey(), after);
                helps |= !after.equals(before);
            }
        }
        return helps;
    }
}
