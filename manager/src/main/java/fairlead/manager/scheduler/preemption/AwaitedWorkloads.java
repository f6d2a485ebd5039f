package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Picks, among the workloads that are leaving already, the ones that a preemptor waits for. */
final class AwaitedWorkloads {
    private final WorkloadView view;
    private final Optional<Fit> fit;
    private final Map<FlavorResource, Long> missingQuota = new HashMap<>();
    private final Map<String, Resources> missingRoom = new HashMap<>();

    private AwaitedWorkloads(WorkloadView view, FlavorAssignment assignment, Optional<Fit> fit) {
        this.view = view;
        this.fit = fit;
        WorkloadView now = view.forStartingNow();
        if (!view.workload().hasQuota()) {
            assignment.usage().amounts().forEach((item, amount) -> missingQuota.put(item, amount - now.balance(item)));
        }
        fit.ifPresent(found -> {
            missingRoom.putAll(found.nodes().resourcesOf(found.podSets()));
            NodeSnapshot nodes =
                    now.usable(view.snapshot().fleet().cluster(found.cluster()).forecast());
            missingRoom.replaceAll((node, needed) ->
                    needed.minus(nodes.node(nodes.indexOf(node)).free()));
        });
    }

    /** Just enough to make up for what the new victims do not free, and if possible none that another preemptor awaits. */
    static List<ObjectKey> of(WorkloadView view, FlavorAssignment assignment, Optional<Fit> fit, List<Victim> victims) {
        Snapshot snapshot = view.snapshot();
        Map<ObjectKey, AdmittedWorkload> leaving = new TreeMap<>();
        Stream.concat(
                        view.quotaNode().root().queues().stream()
                                .flatMap(queue -> snapshot.admitted().in(queue.name()).leaving().stream())
                                .filter(workload ->
                                        workload.usesAnyOf(assignment.usage().items())),
                        fit.stream().flatMap(found -> snapshot.fleet().cluster(found.cluster()).leaving().stream()))
                .forEach(workload -> leaving.put(workload.key(), workload));
        if (leaving.isEmpty()) {
            return List.of();
        }
        List<ObjectKey> needed = new AwaitedWorkloads(view, assignment, fit).pick(leaving.values(), victims);
        // Amounts show neither a pod that the preemptor's anti-affinity shuns, nor a pod that has no node yet.
        return needed.isEmpty() && victims.isEmpty() ? List.copyOf(leaving.keySet()) : needed;
    }

    private List<ObjectKey> pick(Collection<AdmittedWorkload> leaving, List<Victim> victims) {
        victims.forEach(victim -> countOn(victim.workload()));
        List<ObjectKey> needed = new ArrayList<>();
        for (List<AdmittedWorkload> equals : leaving.stream()
                .collect(Collectors.groupingBy(this::rank, TreeMap::new, Collectors.toList()))
                .values()) {
            for (AdmittedWorkload workload : equals) {
                if (countOn(workload)) {
                    needed.add(workload.key());
                }
            }
        }
        return needed;
    }

    /** A workload on the preemptor's own nodes frees quota too, so it goes before one that frees only quota. */
    private int rank(AdmittedWorkload workload) {
        boolean isOnItsNodes = isOnItsCluster(workload)
                && !Collections.disjoint(
                        missingRoom.keySet(), workload.occupancy().bound().keySet());
        boolean isTaken = view.snapshot()
                .nominations()
                .isAwaitedByAnother(workload.key(), view.workload().key());
        return (isTaken ? 2 : 0) + (isOnItsNodes ? 0 : 1);
    }

    private boolean isOnItsCluster(AdmittedWorkload workload) {
        return fit.isPresent() && workload.isOn(fit.get().cluster());
    }

    /** Takes what a workload frees off what is missing, and returns whether any of it was missing. */
    private boolean countOn(AdmittedWorkload workload) {
        boolean helps = false;
        if (view.quotaNode().root().queues().stream()
                .anyMatch(queue -> queue.name().equals(workload.queue()))) {
            for (Map.Entry<FlavorResource, Long> missing : missingQuota.entrySet()) {
                long freed = workload.usage().get(missing.getKey());
                if (missing.getValue() > 0 && freed > 0) {
                    missing.setValue(missing.getValue() - freed);
                    helps = true;
                }
            }
        }
        if (isOnItsCluster(workload)) {
            for (Map.Entry<String, Resources> freed :
                    workload.occupancy().bound().entrySet()) {
                Resources before = missingRoom.getOrDefault(freed.getKey(), Resources.NONE);
                Resources after = before.minus(freed.getValue());
                missingRoom.replace(freed.getKey(), after);
                helps |= !after.equals(before);
            }
        }
        return helps;
    }
}
