package fairlead.manager.scheduler.properties;

import fairlead.manager.scheduler.properties.Load.Quota;
import fairlead.manager.scheduler.properties.Scenario.Limits;
import fairlead.manager.scheduler.properties.Scenario.Tenant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Judges quota from a scenario's own figures. The scheduler adds up usage. To share no mistake with it, this class works
 * with balances: what a queue or cohort has left, of which its parent sees no more than the lending limit.
 */
final class QuotaAuditor {
    final Map<String, Tenant> tenants = new TreeMap<>();
    final Map<String, String> parents = new TreeMap<>();

    QuotaAuditor(Scenario scenario) {
        for (int i = 0; i < scenario.cohorts().size(); i++) {
            add("c" + i, scenario.cohorts().get(i), i);
        }
        for (int i = 0; i < scenario.queues().size(); i++) {
            add("q" + i, scenario.queues().get(i), scenario.cohorts().size());
        }
    }

    Limits limits(String tenant, Quota quota) {
        return tenants.get(tenant).limits().get(Quota.ALL.indexOf(quota));
    }

    /** Names each limit that these loads exceed. */
    List<String> breaches(List<Load> loads) {
        return tenants.keySet().stream()
                .flatMap(tenant -> Quota.ALL.stream()
                        .filter(quota -> overdraft(tenant, quota, loads) > 0)
                        .map(quota -> tenant + " " + quota))
                .toList();
    }

    /**
     * Whether the job neither exceeds a limit nor adds to an excess. Nominations can exceed a limit, since they are for
     * quota that is still in use, and that must not excuse a wait for quota that they do not touch.
     */
    boolean fits(Load job, List<Load> loads) {
        List<Load> after = Load.plus(loads, job);
        return pathToRoot(job.queue()).stream()
                .allMatch(tenant -> job.usage().keySet().stream()
                        .allMatch(quota -> overdraft(tenant, quota, after) == overdraft(tenant, quota, loads)));
    }

    /** Whether the tenant borrows any quota that the job uses. */
    boolean borrows(String tenant, Load job, List<Load> loads) {
        return job.usage().keySet().stream().anyMatch(quota -> balance(tenant, quota, loads) < 0);
    }

    /** The same room, and only as much of the usage as the nominal quota of the job's queue has left. */
    Load withoutBorrowing(Load job, List<Load> loads) {
        Map<Quota, Integer> usage = new HashMap<>(job.usage());
        usage.replaceAll((quota, amount) -> Math.min(amount, Math.max(0, balance(job.queue(), quota, loads))));
        return new Load(job.queue(), job.priority(), usage, job.podSets());
    }

    /** The tenant, and each cohort above it. */
    List<String> pathToRoot(String tenant) {
        return Stream.iterate(tenant, Objects::nonNull, parents::get).toList();
    }

    int balance(String tenant, Quota quota, List<Load> loads) {
        int balance = limits(tenant, quota).nominal();
        for (Load load : loads) {
            if (load.queue().equals(tenant)) {
                balance -= load.usage(quota);
            }
        }
        for (Map.Entry<String, String> child : parents.entrySet()) {
            if (child.getValue().equals(tenant)) {
                balance += Math.min(limits(child.getKey(), quota).lending(), balance(child.getKey(), quota, loads));
            }
        }
        return balance;
    }

    private int overdraft(String tenant, Quota quota, List<Load> loads) {
        int mayBorrow = parents.containsKey(tenant) ? limits(tenant, quota).borrowing() : 0;
        return Math.max(0, -balance(tenant, quota, loads) - mayBorrow);
    }

    private void add(String name, Tenant tenant, int possibleParents) {
        tenants.put(name, tenant);
        if (tenant.parent() >= 0 && tenant.parent() < possibleParents) {
            parents.put(name, "c" + tenant.parent());
        }
    }
}
