package fairlead.manager.logs;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.logs.LogFocus;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Destination;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * Where a job's logs are, according to its Workload. Whoever may edit the Workload can falsify all of this except its
 * namespace and UID, so only those two decide whose pods an agent reads and whose last lines are given out.
 *
 * @param cluster the worker that the job is or was admitted to
 * @param remark why the job waits, or why its attempt is being stopped
 * @param released whether the manager is done with its copy
 */
record LogLocation(
        Meta meta,
        Attempt attempt,
        Stage stage,
        Optional<String> cluster,
        LogFocus focus,
        String remark,
        boolean released) {
    enum Stage {
        QUEUED,
        ON_HUB,
        ON_WORKER,
        FINISHED
    }

    static LogLocation of(ObjectNode stored) {
        // The spec is most of the work of parsing, and says nothing about logs.
        ObjectNode light = Json.object().setAll(stored);
        HubWorkload workload = HubWorkload.parse(light.without("spec"));
        Admission admission = workload.admission();
        List<String> podSets = admission == null
                ? List.of()
                : admission.charges().stream()
                        .filter(charge -> charge.count() > 0)
                        .map(Admission.Charge::podSet)
                        .toList();
        return new LogLocation(
                workload.meta(),
                workload.attempt(),
                stage(workload),
                workload.worker(),
                LogFocus.of(podSets, workload.conditions()),
                admission == null
                        ? workload.storedWait().message()
                        : workload.eviction().map(Eviction::message).orElse(""),
                workload.isReleased());
    }

    ObjectKey key() {
        return meta.key();
    }

    String uid() {
        return meta.uid();
    }

    /** Whether the given attempt will create no more pods. */
    boolean isPast(Attempt other) {
        return stage != Stage.ON_WORKER || !attempt.equals(other) || meta.deleting();
    }

    private static Stage stage(HubWorkload workload) {
        if (workload.destination() instanceof Destination.Hub) {
            return Stage.ON_HUB;
        }
        return workload.isFinished() ? Stage.FINISHED : workload.worker().isPresent() ? Stage.ON_WORKER : Stage.QUEUED;
    }
}
