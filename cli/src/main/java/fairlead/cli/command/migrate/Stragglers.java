package fairlead.cli.command.migrate;

import fairlead.api.Attempt;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.PodSelector;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.command.migrate.jobs.Fate;
import fairlead.cli.command.migrate.jobs.KueueJob;
import fairlead.cli.command.migrate.jobs.SetGates;
import fairlead.runtime.kube.Watch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Finds what Kueue has started for a job anywhere but where the job is adopted. The manager would not know of it, and
 * could start the job beside it.
 */
record Stragglers(Clusters clusters, Survey survey) {

    /** The first, with what to do if it stays. */
    Optional<String> first() {
        Map<Attempt, Fate> fates = new HashMap<>();
        Map<ObjectKey, Fate> sets = new HashMap<>();
        for (KueueJob job : survey.jobs()) {
            if (SetGates.unfinished(job).isPresent()) {
                return SetGates.unfinished(job);
            }
            Fate fate = survey.fateOf(job);
            if (fate instanceof Fate.Adopted || fate instanceof Fate.Waits) {
                fates.put(job.attempt(), fate);
                job.job()
                        .filter(KueueJob.Job::isSet)
                        .ifPresent(set -> sets.put(set.meta().key(), fate));
                for (KueueJob.Copy copy : job.copies()) {
                    if (!isAdoptedOn(fate, copy.cluster())) {
                        return Optional.of("%s on %s is held by the finalizers %s. See to their owners."
                                .formatted(
                                        copy.job(),
                                        copy.cluster(),
                                        copy.job().meta().finalizers()));
                    }
                }
            }
        }
        // The pods of a LeaderWorkerSet's later replicas name Workloads that the move has deleted.
        Function<JsonNode, Optional<Fate>> fateOf =
                pod -> Attempt.inheritedBy(ObjectKey.of(pod).namespace(), pod.path("metadata"))
                        .map(fates::get)
                        .or(() -> ReplicatedKind.ofPod(pod).map(kind -> sets.get(kind.jobOf(pod))));
        return podOn(Fate.HUB, clusters.hub(), PodSelector.INHERITED_ON_HUB, fateOf)
                .or(() -> clusters.workers().values().stream()
                        .flatMap(worker ->
                                podOn(worker.name(), worker.client(), Attempt.KUEUE_WORKER_POD_LABEL, fateOf).stream())
                        .findFirst());
    }

    /** A job that runs on the hub without admission keeps its pods until the manager suspends it, so those are not waited for. */
    private static Optional<String> podOn(
            String cluster, ClusterClient client, String labels, Function<JsonNode, Optional<Fate>> fateOf) {
        List<ObjectKey> pods = new ArrayList<>();
        boolean isHub = cluster.equals(Fate.HUB);
        client.forEachMetadata(
                Watch.UNFINISHED_PODS.labelled(labels),
                pod -> fateOf.apply(pod)
                        .filter(fate -> !isAdoptedOn(fate, cluster)
                                && (!isHub || Meta.of(pod).deleting()))
                        .ifPresent(fate -> pods.add(ObjectKey.of(pod))));
        return pods.stream()
                .findFirst()
                .map(pod ->
                        "Pod %s on %s has not ended. If its node is dead, make sure that it is off, and delete the pod with --force."
                                .formatted(pod, isHub ? "the hub" : cluster));
    }

    private static boolean isAdoptedOn(Fate fate, String cluster) {
        return fate instanceof Fate.Adopted adopted && adopted.cluster().equals(cluster);
    }
}
