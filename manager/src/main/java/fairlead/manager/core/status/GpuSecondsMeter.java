package fairlead.manager.core.status;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds up the GPUs that admitted workloads hold, over this leader's time. */
public final class GpuSecondsMeter {
    private record Held(String version, Map<MetricsSnapshot.GpuAccount, Long> gpus) {}

    private record Reading(long gpus, double seconds, Instant at) {
        Reading until(Instant now) {
            return new Reading(gpus, seconds + gpus * (Duration.between(at, now).toNanos() / 1e9), now);
        }
    }

    private final Map<ObjectKey, Held> byWorkload = new HashMap<>();
    private final Map<MetricsSnapshot.GpuAccount, Reading> readings = new HashMap<>();

    public void update(ObjectKey key, @Nullable HubWorkload workload, Instant now) {
        Held before = byWorkload.get(key);
        if (before != null
                && workload != null
                && before.version().equals(workload.meta().resourceVersion())) {
            return;
        }
        if (before != null) {
            byWorkload.remove(key);
            before.gpus().forEach((account, gpus) -> change(account, -gpus, now));
        }
        if (workload != null && workload.admission() != null && !workload.isFinished()) {
            Map<MetricsSnapshot.GpuAccount, Long> held = gpusOf(workload.held().orElseThrow());
            byWorkload.put(key, new Held(workload.meta().resourceVersion(), held));
            held.forEach((account, gpus) -> change(account, gpus, now));
        }
    }

    Map<MetricsSnapshot.GpuAccount, Double> seconds(Instant now) {
        Map<MetricsSnapshot.GpuAccount, Double> totals = new HashMap<>();
        readings.forEach(
                (account, reading) -> totals.put(account, reading.until(now).seconds()));
        return totals;
    }

    public void closeIdleAccountsGoneFrom(ObjectCache shelf) {
        Predicate<MetricsSnapshot.GpuAccount> isGone = account ->
                shelf.get(HubTypes.CLUSTER_QUEUE, account.clusterQueue()).isEmpty()
                        || (!account.cluster().isEmpty()
                                && shelf.get(HubTypes.WORKER_CLUSTER, account.cluster())
                                        .isEmpty());
        readings.entrySet().removeIf(each -> each.getValue().gpus() == 0 && isGone.test(each.getKey()));
    }

    private void change(MetricsSnapshot.GpuAccount account, long gpus, Instant now) {
        Reading latest = readings.getOrDefault(account, new Reading(0, 0, now)).until(now);
        readings.put(account, new Reading(latest.gpus() + gpus, latest.seconds(), now));
    }

    private static Map<MetricsSnapshot.GpuAccount, Long> gpusOf(Admission admission) {
        Map<MetricsSnapshot.GpuAccount, Long> gpus = new HashMap<>();
        for (Admission.Charge charge : admission.charges()) {
            charge.total().amounts().forEach((resource, amount) -> {
                if (amount > 0 && !admission.awaitsChecks() && FleetStatuses.isGpu(resource)) {
                    gpus.merge(
                            new MetricsSnapshot.GpuAccount(admission.clusterQueue(), admission.cluster(), resource),
                            amount,
                            Long::sum);
                }
            });
        }
        return gpus;
    }
}
