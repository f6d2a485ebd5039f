package fairlead.manager.core.workers;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.input.OrphanedCopy;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.workload.Claim;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The copies that the hub has no record of, as after a restore from a backup or the forced deletion of a Workload.
 *
 * @param running those that have not ended, which are few even where a day's finished copies were kept
 * @param awaited the workers that may hold more of them, and have not said
 */
record OrphanedCopies(Map<ObjectKey, List<OrphanedCopy>> byJob, List<OrphanedCopy> running, Set<String> awaited) {
    static final OrphanedCopies NONE = new OrphanedCopies(Map.of(), List.of(), Set.of());

    /** The copies of a worker that is out of reach still count, until a person gives it up. */
    static OrphanedCopies on(Collection<Worker> workers, Set<String> awaited) {
        List<OrphanedCopy> all = workers.stream()
                .filter(worker -> worker.isReachable() || !worker.profile.givenUp())
                .flatMap(worker -> worker.strays.values().stream())
                .toList();
        return new OrphanedCopies(
                all.stream().collect(Collectors.groupingBy(OrphanedCopy::job)),
                all.stream().filter(OrphanedCopy::mayRun).toList(),
                awaited);
    }

    List<OrphanedCopy> of(ObjectKey job) {
        return byJob.getOrDefault(job, List.of());
    }

    /** Under keys that no Workload can have, since an attempt's id holds a slash. */
    Map<ObjectKey, Claim> claims(QueueCatalog catalog) {
        Map<ObjectKey, Claim> claims = new TreeMap<>();
        running.forEach(copy ->
                claims.put(new ObjectKey(copy.job().namespace(), copy.attempt().id()), copy.claim(catalog)));
        return claims;
    }
}
