package fairlead.manager.simulation.checks;

import static fairlead.manager.simulation.checks.Promises.check;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.Indexes;
import fairlead.manager.simulation.kubernetes.Kube;
import fairlead.manager.simulation.kubernetes.Nodes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks promise 2 for one job's progress: no finished pod or index runs again, and the hub shows only true counts. */
final class FinishedWork {
    /** The last version of each copy, by UID. */
    private final Map<String, ObjectNode> copies = new TreeMap<>();

    /** The copies that a person deleted before their end, so Fairlead may never have seen their progress. */
    private final Set<String> deletedByPerson = new HashSet<>();

    /**
     * What a copy's lost pods excuse.
     *
     * @param failedBefore the pods that it had counted as failed before its first loss, which stay the job's own
     */
    private record Losses(int failedBefore, Set<Integer> indexes) {}

    /** By UID, the copies that have lost a pod with its node. */
    private final Map<String, Losses> losses = new HashMap<>();

    /** An evicted pod may be gone before a hindered agent has seen why. */
    private boolean anyPodEvicted;

    private final Set<Integer> succeededIndexes = new HashSet<>();
    private int succeededPods;
    private boolean anyPodFailed;
    private boolean carriedOver;

    /** Whether an attempt has continued from the progress of an earlier attempt. */
    boolean wasCarriedOver() {
        return carriedOver;
    }

    boolean hasLostAPod(JsonNode copy) {
        return losses.containsKey(Kube.uid(copy));
    }

    void changedOnWorker(Commit commit, JsonNode hubJob, LostAttempts lostAttempts, boolean anAgentWasHindered) {
        ObjectNode object = commit.after();
        if (commit.type().equals(Kube.JOB)) {
            copies.put(Kube.uid(object), object);
            if (commit.beginsDeletion() && commit.actor() == Actor.PERSON && !Kube.hasEnded(object)) {
                deletedByPerson.add(Kube.uid(object));
            }
        } else if (commit.isCreate() && !lostAttempts.covers(object)) {
            ObjectNode owner = copies.get(Kube.owner(object));
            continuesFrom(hubJob, owner, commit, anAgentWasHindered);
            copies.values().stream()
                    .filter(copy -> !copy.equals(owner))
                    .filter(copy -> !deletedByPerson.contains(Kube.uid(copy)) && !lostAttempts.covers(copy))
                    .forEach(copy -> {
                        continuesFrom(copy, owner, commit, anAgentWasHindered);
                        carriedOver |= count(copy, "succeeded") > 0;
                    });
        } else if (Nodes.isLost(object)) {
            if (!Nodes.isLost(commit.before())) {
                losses.computeIfAbsent(
                                Kube.owner(object),
                                copy -> new Losses(
                                        count(copies.getOrDefault(copy, Json.object()), "failed"), new HashSet<>()))
                        .indexes()
                        .add(Indexes.of(object));
                anyPodEvicted |= Kube.isUnfinished(object);
            }
        } else if (endsByItself(commit)) {
            if (Kube.phase(object).equals("Succeeded")) {
                succeededPods++;
                succeededIndexes.add(Indexes.of(object));
            } else {
                anyPodFailed = true;
            }
        }
    }

    void changedOnHub(Commit commit, boolean anAgentWasHindered) {
        ObjectNode job = commit.after();
        check(2, count(job, "succeeded") <= succeededPods, "the hub counts a success that never was", commit);
        check(
                2,
                succeededIndexes.containsAll(Indexes.in(job, Indexes.COMPLETED)),
                "the hub shows an index as completed that never was",
                commit);
        check(
                2,
                count(job, "failed") == 0
                        || anyPodFailed
                        || !deletedByPerson.isEmpty()
                        || (anAgentWasHindered && !losses.isEmpty()),
                "a pod that Fairlead stopped, or that was lost with its node, counts as failed",
                commit);
        check(
                2,
                !Kube.is(job, "Failed")
                        || anyPodFailed
                        || !deletedByPerson.isEmpty()
                        || (anAgentWasHindered && anyPodEvicted),
                "the job has failed only of a node's fault",
                commit);
        check(
                2,
                !Kube.is(job, "Complete")
                        || count(job, "succeeded")
                                == job.at("/spec/completions").asInt(),
                "the job is complete with another count than its completions",
                commit);
    }

    private void continuesFrom(JsonNode earlier, JsonNode owner, Commit podCreation, boolean anAgentWasHindered) {
        int index = Indexes.of(podCreation.after());
        Losses lost = losses.getOrDefault(Kube.uid(earlier), new Losses(count(earlier, "failed"), Set.of()));
        Set<Integer> finished =
                lost.indexes().contains(index) ? Indexes.in(earlier, Indexes.COMPLETED) : Indexes.finished(earlier);
        check(2, !finished.contains(index), "index " + index + " runs again", podCreation);
        String forgotten = "the copy has forgotten pods that %s for " + Kube.uid(earlier);
        check(
                2,
                count(owner, "succeeded") >= count(earlier, "succeeded"),
                forgotten.formatted("succeeded"),
                podCreation);
        // An agent that finds a copy's pods gone cannot tell how many had failed by the job's own fault.
        boolean mayBeUnknown = anAgentWasHindered && hasLostAPod(earlier);
        check(
                2,
                mayBeUnknown || count(owner, "failed") >= lost.failedBefore(),
                forgotten.formatted("failed"),
                podCreation);
    }

    private static boolean endsByItself(Commit commit) {
        return commit.type().equals(ResourceType.POD)
                && Kube.isUnfinished(commit.before())
                && !Kube.isUnfinished(commit.after())
                && !Kube.isDeleting(commit.after());
    }

    private static int count(JsonNode job, String counter) {
        return job.path("status").path(counter).asInt(0);
    }
}
