package fairlead.manager.logs;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.logs.LogFocus;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.quota.Admission;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a Workload says of where its job's logs are. Whoever may edit it can make all of this false, except for its
 * namespace and UID; and those two alone decide whose pods an agent reads, and whose last lines are given out.
 *
 * @param cluster empty unless it is or was admitted to a worker
 * @param remark why it waits, or why its attempt is being stopped
 * @param released whether the manager is done with its copy
 */
record LogLocation(
        Meta meta, Attempt attempt, Stage stage, String cluster, LogFocus focus, String remark, boolean released) {
    enum Stage {
        QUEUED,
        ON_HUB,
        ON_WORKER,
        FINISHED
    }

    static LogLocation of(ObjectNode stored) {
        // The spec is most of the work of parsing, and says nothing of this.
        ObjectNode light = Json.object().setAll(stored);
        HubWorkload workload = HubWorkload.parse(light.without("spec"));
        Conditions conditions = Conditions.of(workload.status());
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
                admission == null ? "" : admission.cluster(),
                LogFocus.of(podSets, conditions),
                admission == null
                        ? conditions.message("QuotaReserved")
                        : workload.eviction().map(Eviction::message).orElse(""),
                workload.isReleased());
    }

    ObjectKey key() {
        return meta.key();
    }

    String uid() {
        return meta.uid();
    }

    /** Whether that attempt will make no more pods. */
    boolean isPast(Attempt other) {
        return stage != Stage.ON_WORKER || !attempt.equals(other) || meta.deleting();
    }

    private static Stage stage(HubWorkload workload) {
        Admission admission = workload.admission();
        if (admission != null && !admission.awaitsChecks() && admission.isOnHub()) {
            return Stage.ON_HUB;
        }
        if (workload.isFinished()) {
            return Stage.FINISHED;
        }
        return admission == null || admission.awaitsChecks() ? Stage.QUEUED : Stage.ON_WORKER;
    }
}
