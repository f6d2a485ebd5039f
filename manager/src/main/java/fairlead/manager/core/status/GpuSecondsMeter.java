package fairlead.manager.core.status;

import fairlead.api.kube.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Destination;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Adds up the GPUs that admitted workloads hold, over this leader's time. */
public final class GpuSecondsMeter {
    public record Account(String clusterQueue, Destination destination, String resource) {}

    private record Reading(long gpus, double seconds, Instant at) {
        double secondsUntil(Instant now) {
            return seconds + gpus * (Duration.between(at, now).toNanos() / 1e9);
        }
    }

    private final Map<Account, Reading> readings = new HashMap<>();

    /** Counts from zero, since the time until now was the last leader's. */
    public void restart(Instant now) {
        readings.values().removeIf(reading -> reading.gpus() == 0);
        readings.replaceAll((account, reading) -> new Reading(reading.gpus(), 0, now));
    }

    /** Drops the accounts that hold no GPU, and whose ClusterQueue or worker has been deleted. */
    public void closeIdleAccountsGoneFrom(ObjectCache objects) {
        Predicate<Account> isGone = account -> objects.get(HubTypes.CLUSTER_QUEUE, account.clusterQueue())
                        .isEmpty()
                || (account.destination() instanceof Destination.Worker worker
                        && objects.get(HubTypes.WORKER_CLUSTER, worker.name()).isEmpty());
        readings.entrySet().removeIf(each -> each.getValue().gpus() == 0 && isGone.test(each.getKey()));
    }

    /** Starts to count an admission's GPUs or, with a sign of -1, stops. */
    void add(Admission admission, int sign, Instant now) {
        for (Admission.Charge charge : admission.charges()) {
            charge.total().amounts().forEach((resource, amount) -> {
                if (amount > 0 && !admission.awaitsChecks() && FleetStatuses.isGpu(resource)) {
                    readings.merge(
                            new Account(admission.clusterQueue(), admission.destination(), resource),
                            new Reading(sign * amount, 0, now),
                            (before, more) -> new Reading(before.gpus() + more.gpus(), before.secondsUntil(now), now));
                }
            });
        }
    }

    Map<Account, Double> seconds(Instant now) {
        Map<Account, Double> totals = new HashMap<>();
        readings.forEach((account, reading) -> totals.put(account, reading.secondsUntil(now)));
        return totals;
    }
}
