package fairlead.manager.scheduler;

import fairlead.manager.scheduler.Scenario.Limits;
import fairlead.manager.scheduler.Scenario.Machine;
import fairlead.manager.scheduler.Scenario.Submit;
import fairlead.manager.scheduler.Scenario.Tenant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Judges quota and room from a scenario's own figures, with none of the scheduler's arithmetic. Where the scheduler
 * tracks usage, this works with balances: what a tenant has left, of which its parent sees no more than it may lend.
 */
final class Auditor {
    /** A job that holds quota, or might. It has a node, as cluster and name, for each of its pods. */
    record Load(String queue, Submit job, String flavor, List<List<String>> nodes) {
        int each(String resource) {
            return resource.equals("cpu") ? job.cpus() : job.gpus();
        }
    }

    final Map<String, Tenant> tenants = new TreeMap<>();
    final Map<String, String> parents = new TreeMap<>();
    final Map<List<String>, Machine> machines = new HashMap<>();

    Auditor(Scenario scenario) {
        for (int i = 0; i < scenario.cohorts().size(); i++) {
            add("c" + i, scenario.cohorts().get(i), i);
        }
        for (int i = 0; i < scenario.queues().size(); i++) {
            add("q" + i, scenario.queues().get(i), scenario.cohorts().size());
        }
    }

    Limits limits(String tenant, String flavor, String resource) {
        return tenants.get(tenant)
                .limits()
                .get(Scenario.FLAVORS.indexOf(flavor) * Scenario.RESOURCES.size()
                        + Scenario.RESOURCES.indexOf(resource));
    }

    /** Each limit that these loads pass. */
    List<String> breaches(List<Load> loads) {
        List<String> found = new ArrayList<>();
        for (String tenant : tenants.keySet()) {
            for (String flavor : Scenario.FLAVORS) {
                for (String resource : Scenario.RESOURCES) {
                    int credit = parents.containsKey(tenant)
                            ? limits(tenant, flavor, resource).borrowing()
                            : 0;
                    if (balance(tenant, flavor, resource, loads) < -credit) {
                        found.add(String.join(" ", tenant, flavor, resource));
                    }
                }
            }
        }
        return found;
    }

    /** In any resource that this job asks for. */
    boolean borrows(String tenant, Load job, List<Load> loads) {
        return Scenario.RESOURCES.stream()
                .anyMatch(resource -> job.each(resource) > 0 && balance(tenant, job.flavor(), resource, loads) < 0);
    }

    /** Whether the job has both quota and room beside these. */
    boolean fits(Load job, List<Load> loads) {
        Map<String, Integer> podsByCluster = new HashMap<>();
        machines.forEach((node, machine) -> {
            if (machine.flavor().equals(job.flavor())) {
                int pods = Scenario.RESOURCES.stream()
                        .filter(resource -> job.each(resource) > 0)
                        .mapToInt(resource -> free(node, resource, loads) / job.each(resource))
                        .min()
                        .orElseThrow();
                podsByCluster.merge(node.get(0), pods, Integer::sum);
            }
        });
        return breaches(with(loads, job)).isEmpty()
                && podsByCluster.values().stream()
                        .anyMatch(pods -> pods >= job.job().pods());
    }

    int free(List<String> node, String resource, List<Load> loads) {
        Machine machine = machines.get(node);
        return (resource.equals("cpu") ? machine.cpus() : machine.gpus())
                - loads.stream()
                        .mapToInt(load -> Collections.frequency(load.nodes(), node) * load.each(resource))
                        .sum();
    }

    /** The tenant, and each cohort above it. */
    List<String> lineage(String tenant) {
        return Stream.iterate(tenant, Objects::nonNull, parents::get).toList();
    }

    static List<Load> with(List<Load> loads, Load more) {
        return Stream.concat(loads.stream(), Stream.of(more)).toList();
    }

    int balance(String tenant, String flavor, String resource, List<Load> loads) {
        int balance = limits(tenant, flavor, resource).nominal();
        for (Load load : loads) {
            if (load.queue().equals(tenant) && load.flavor().equals(flavor)) {
                balance -= load.job().pods() * load.each(resource);
            }
        }
        for (Map.Entry<String, String> child : parents.entrySet()) {
            if (child.getValue().equals(tenant)) {
                balance += Math.min(
                        limits(child.getKey(), flavor, resource).lending(),
                        balance(child.getKey(), flavor, resource, loads));
            }
        }
        return balance;
    }

    private void add(String name, Tenant tenant, int possibleParents) {
        tenants.put(name, tenant);
        if (tenant.parent() >= 0 && tenant.parent() < possibleParents) {
            parents.put(name, "c" + tenant.parent());
        }
    }
}
