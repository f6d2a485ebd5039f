package fairlead.manager.simulation.checks;

import fairlead.api.Names;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.Kube;
import fairlead.manager.simulation.kubernetes.Nodes;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * The drained pods that a Job's controller has replaced before an agent could keep it from that. Only these may terminate
 * without being charged. It also checks that the agent's means, a lower parallelism, kills no pod.
 */
final class EarlyReplacements {
    /** What a healthy agent needs to see a deletion and to write to the copy, with one conflict. */
    private static final Duration REACTION_TIME = Duration.ofMillis(500);

    private final Faults faults;
    /** By UID. */
    private final Map<String, Instant> evictedAt = new HashMap<>();

    private final Set<String> replaced = new HashSet<>();

    EarlyReplacements(Faults faults) {
        this.faults = faults;
    }

    void changedOn(ApiServer worker, Commit commit) {
        if (commit.type().equals(Kube.JOB) && commit.actor() == Actor.AGENT) {
            noPodIsKilledForTheDelay(worker, commit);
        }
        if (!commit.type().equals(ResourceType.POD)) {
            return;
        }
        if (commit.beginsDeletion() && Nodes.isLost(commit.after())) {
            evictedAt.put(Kube.uid(commit.after()), worker.now());
        } else if (commit.isCreate()) {
            worker.all(ResourceType.POD)
                    .filter(pod -> Kube.owner(pod).equals(Kube.owner(commit.after())))
                    .map(Kube::uid)
                    .filter(evictedAt::containsKey)
                    .filter(uid -> faults.haveHinderedAnAgent()
                            || worker.now().isBefore(evictedAt.get(uid).plus(REACTION_TIME)))
                    .forEach(replaced::add);
        }
    }

    private static void noPodIsKilledForTheDelay(ApiServer worker, Commit commit) {
        int parallelism = commit.after().at("/spec/parallelism").asInt();
        if (commit.after().at("/metadata/annotations").has(Names.FULL_PARALLELISM_ANNOTATION)
                && parallelism < commit.before().at("/spec/parallelism").asInt(0)) {
            long active = worker.all(ResourceType.POD)
                    .filter(pod -> Kube.owner(pod).equals(Kube.uid(commit.after())))
                    .filter(pod -> Kube.isUnfinished(pod) && !Kube.isDeleting(pod))
                    .count();
            Promises.check(3, active <= parallelism, "a healthy pod must make way for a terminating one", commit);
        }
    }

    boolean includes(JsonNode pod) {
        return replaced.contains(Kube.uid(pod));
    }
}
