package fairlead.manager.simulation.checks;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.kubernetes.Actor;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.Kube;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks five promises after every write in any cluster: (1) a job has one live copy, (2) no result is lost, (3) healthy
 * jobs run on, (4) quota holds, and (5) Fairlead touches only its own objects. It judges by what the API servers hold,
 * and tells jobs and attempts apart by labels that Fairlead neither sets nor reads.
 */
public final class Promises {
    private static final String ARGS = "/spec/template/spec/containers/0/args";

    private final ApiServer hub;
    private final List<ApiServer> workers;
    private final Map<String, Integer> cpuLimits;
    private final Faults faults;
    private final boolean onlyOutages;
    private final Map<String, Submission> submissions = new TreeMap<>();

    private final LostAttempts lostAttempts;
    private final EarlyReplacements replacedEarly;
    private final PodPromises ofPods;

    private Promises(
            ApiServer hub,
            List<ApiServer> workers,
            WorkerLossCheck lossCheck,
            Map<String, Integer> cpuLimits,
            Faults faults,
            boolean onlyOutages) {
        this.lostAttempts = new LostAttempts(hub, lossCheck);
        this.replacedEarly = new EarlyReplacements(faults);
        this.ofPods = new PodPromises(hub, workers, lostAttempts, onlyOutages);
        this.cpuLimits = cpuLimits;
        this.hub = hub;
        this.workers = workers;
        this.faults = faults;
        this.onlyOutages = onlyOutages;
    }

    /** With {@code onlyOutages}, nothing happens that could be a reason to stop a job. */
    public static Promises watch(
            ApiServer hub,
            List<ApiServer> workers,
            WorkerLossCheck lossCheck,
            Map<String, Integer> cpuLimits,
            Faults faults,
            boolean onlyOutages) {
        Promises promises = new Promises(hub, workers, lossCheck, cpuLimits, faults, onlyOutages);
        hub.onCommit(promises::changedOnHub);
        workers.forEach(worker -> worker.onCommit(commit -> {
            promises.replacedEarly.changedOn(worker, commit);
            promises.changedOnWorker(commit);
        }));
        return promises;
    }

    public boolean anyWorkWasCarriedOver() {
        return submissions.values().stream().anyMatch(submission -> submission.work.wasCarriedOver());
    }

    private void changedOnHub(Commit commit) {
        if (PodPromises.covers(commit.after())) {
            ofPods.changedOnHub(commit);
            quotaHolds(commit);
            return;
        }
        if (commit.type().equals(HubTypes.WORKLOAD)) {
            Submission submission = submissions.get(Submission.of(commit.after()));
            if (lostAttempts.recordIfAbandoned(commit, submission.hubJob)) {
                submission.endedCopies.clear();
            }
            if (commit.after().path("status").has("admission")) {
                submission.lastAdmitted = LostAttempts.attemptOfWorkload(commit.after());
            }
        }
        if (commit.type().equals(Kube.JOB)) {
            Submission submission = submissions.computeIfAbsent(Submission.of(commit.after()), id -> new Submission());
            submission.hubJob = commit.after();
            submission.work.changedOnHub(commit, faults.haveHinderedAnAgent());
            String result = Kube.result(commit.after());
            if (result.equals(submission.lostAttemptResults.get(submission.lastAdmitted))) {
                submission.results.add(result);
            }
            check(
                    2,
                    result.isEmpty() || submission.results.contains(result),
                    submission.killedByDeletion.isEmpty()
                            ? "no copy had this result"
                            : "no copy had this result, but one was killed by its deletion",
                    commit);
            check(5, commit.actor() != Actor.MANAGER || !commit.beginsDeletion(), "a user's job is deleted", commit);
        } else if (commit.type().equals(HubTypes.WORKLOAD)) {
            quotaHolds(commit);
            everyPodIsAdmitted(commit);
            boolean preemptedInOwnQueue = Conditions.of(commit.after().path("status"))
                    .reason("Preempted")
                    .equals("InClusterQueue");
            check(
                    3,
                    !preemptedInOwnQueue || commit.after().at("/spec/priority").asInt() == 0,
                    "a job of the highest priority is preempted in its own queue",
                    commit);
        } else if (commit.type().equals(HubTypes.WORKER_CLUSTER)) {
            drainedClustersAreEmpty(commit);
        }
    }

    private void drainedClustersAreEmpty(Commit commit) {
        hub.all(HubTypes.WORKER_CLUSTER)
                .filter(Kube::isDrained)
                .forEach(cluster -> check(
                        4,
                        workers.stream()
                                .filter(worker -> worker.name().equals(Kube.name(cluster)))
                                .flatMap(this::ourPods)
                                .findAny()
                                .isEmpty(),
                        "pods run on " + Kube.name(cluster) + ", which is said to be drained",
                        commit));
    }

    private void changedOnWorker(Commit commit) {
        if (PodPromises.covers(commit.after())) {
            ofPods.changedOnWorker(commit);
            return;
        }
        if (SentObjects.TYPES.contains(commit.type())) {
            return;
        }
        Submission submission = submissions.get(Submission.of(commit.after()));
        if (submission == null) {
            check(5, !commit.actor().isFairlead(), "someone else's object is touched", commit);
            return;
        }
        submission.work.changedOnWorker(commit, submission.hubJob, lostAttempts, faults.haveHinderedAnAgent());
        if (lostAttempts.covers(commit.after())) {
            if (commit.type().equals(Kube.JOB) && !Kube.isDeleting(commit.after())) {
                submission.lostAttemptResults.put(LostAttempts.attemptOf(commit.after()), Kube.result(commit.after()));
            }
            return;
        }
        if (commit.type().equals(Kube.JOB)) {
            noResultIsLost(submission, commit);
            boolean isWhole = commit.after().at(ARGS).equals(submission.hubJob.at(ARGS));
            check(3, isWhole, "the copy has other arguments than its job", commit);
        } else if (commit.beginsDeletion() && Kube.isUnfinished(commit.before())) {
            workers.stream()
                    .flatMap(worker -> worker.find(Kube.JOB, Kube.owner(commit.after())).stream())
                    .filter(copy -> Kube.isDeleting(copy) && !Kube.is(copy, "FailureTarget"))
                    .forEach(copy -> submission.killedByDeletion.add(Kube.uid(copy)));
        }
        if (onlyOutages) {
            check(3, submission.copies == 1, "the job runs a second time", commit);
            boolean kills = commit.type().equals(ResourceType.POD) && Kube.isUnfinished(commit.before());
            check(3, !kills || !commit.beginsDeletion(), "a pod is killed", commit);
        }
        oneAttemptIsLive(commit);
        drainedClustersAreEmpty(commit);
        everyPodIsAdmitted(commit);
    }

    private void oneAttemptIsLive(Commit commit) {
        String id = Submission.of(commit.after());
        Stream<ObjectNode> copies = workers.stream()
                .flatMap(worker -> worker.all(Kube.JOB))
                .filter(copy -> Submission.of(copy).equals(id))
                .filter(copy -> !Kube.hasEnded(copy) && !Kube.isDeleting(copy) && !lostAttempts.covers(copy));
        Set<String> live = Stream.concat(copies, workers.stream().flatMap(worker -> podsOf(id, worker)))
                .map(object -> object.at("/spec/template").isObject()
                        ? Kube.uid(object)
                        : Kube.label(object, Kube.CONTROLLER_UID))
                .collect(Collectors.toCollection(TreeSet::new));
        check(1, live.size() <= 1, "these copies, or their pods, are live at once: " + live, commit);
    }

    private void noResultIsLost(Submission submission, Commit commit) {
        ObjectNode copy = commit.after();
        if (commit.isCreate()) {
            submission.copies++;
            boolean ended = Kube.hasEnded(submission.hubJob) || !submission.endedCopies.isEmpty();
            check(2, !ended, "a job that has ended runs again", commit);
        } else if (Kube.hasEnded(copy) && !Kube.isDeleting(copy)) {
            submission.results.add(Kube.result(copy));
            if (!Kube.is(copy, "Failed") || !submission.work.hasLostAPod(copy)) {
                submission.endedCopies.add(Kube.uid(copy));
            }
        } else if (commit.removed() && submission.endedCopies.contains(Kube.uid(copy))) {
            boolean safe = Kube.hasEnded(submission.hubJob) || Kube.isDeleting(submission.hubJob);
            check(2, safe, "a result is deleted that the hub does not have", commit);
        } else if (Kube.hasEnded(copy) && !submission.killedByDeletion.contains(Kube.uid(copy))) {
            submission.results.add(Kube.result(copy));
        }
    }

    private void quotaHolds(Commit commit) {
        Map<String, Integer> used = new TreeMap<>();
        admitted().filter(workload -> chargedCpus(workload) > 0).forEach(workload -> {
            String queue = Json.text(workload.at("/status/admission/clusterQueue"));
            used.merge(queue + "/" + flavor(workload), chargedCpus(workload), Integer::sum);
            used.merge(flavor(workload), chargedCpus(workload), Integer::sum);
        });
        used.forEach((quota, cpus) -> check(4, cpus <= cpuLimits.get(quota), quota + " is overdrawn", commit));
    }

    /** A commit changes the pods or the admission of only its own submission, so only that submission is checked. */
    private void everyPodIsAdmitted(Commit commit) {
        String id = Submission.of(commit.after());
        for (ApiServer worker : workers) {
            List<ObjectNode> pods = podsOf(id, worker).toList();
            check(
                    4,
                    pods.isEmpty() || admitted().anyMatch(workload -> covers(workload, worker, id, pods)),
                    "no admission covers the pods of " + id + " on " + worker.name(),
                    commit);
        }
    }

    private boolean covers(ObjectNode workload, ApiServer worker, String submission, List<ObjectNode> pods) {
        return Submission.of(workload).equals(submission)
                && Json.text(workload.at("/status/clusterName")).equals(worker.name())
                && pods.stream()
                                .filter(pod -> !replacedEarly.includes(pod))
                                .mapToInt(Kube::cpus)
                                .sum()
                        <= chargedCpus(workload)
                // Each node is named for its pool, and each pool for its flavor.
                && pods.stream().map(Kube::node).allMatch(node -> node.isEmpty() || node.equals(flavor(workload)));
    }

    private Stream<ObjectNode> admitted() {
        return hub.all(HubTypes.WORKLOAD)
                .filter(workload -> workload.path("status").has("admission") && !Kube.is(workload, "Finished"));
    }

    private Stream<ObjectNode> ourPods(ApiServer worker) {
        return worker.all(ResourceType.POD)
                .filter(pod -> Kube.isUnfinished(pod) && !Submission.of(pod).isEmpty() && !lostAttempts.covers(pod));
    }

    private Stream<ObjectNode> podsOf(String submission, ApiServer worker) {
        return ourPods(worker).filter(pod -> Submission.of(pod).equals(submission));
    }

    private static String flavor(ObjectNode workload) {
        return Json.text(workload.at("/status/admission/podSetAssignments/0/flavors/cpu"));
    }

    /** The admitted CPUs minus those of the Workload's reclaimable pods. Its running pods must fit in the rest. */
    static int chargedCpus(ObjectNode workload) {
        int reclaimed = workload.at("/status/reclaimablePods/0/count").asInt(0)
                * Kube.cpus(workload.at("/spec/podSets/0/template"));
        return workload.at("/status/admission/podSetAssignments/0/resourceUsage/cpu")
                        .asInt()
                - reclaimed;
    }

    static void check(int promise, boolean holds, String breach, Commit commit) {
        if (!holds) {
            throw new AssertionError("Promise %d is broken: %s, when %s".formatted(promise, breach, commit));
        }
    }
}
