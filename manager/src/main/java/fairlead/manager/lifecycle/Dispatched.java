package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kinds.Copies;
import fairlead.api.kube.Conditions;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.scheduler.Admission;
import fairlead.manager.scheduler.Claim;
import fairlead.manager.scheduler.Flavor;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The steps of a workload whose admission is stored: it starts, runs, and ends or is stopped. */
final class Dispatched {
    /** A job that ends within this time has its status written only once. */
    private static final Duration RUNNING_STATUS = Duration.ofSeconds(3);
    /** Long enough for a reconnect or an ordinary stop to pass without a write for every job. */
    private static final Duration WORKER_PATIENCE = Duration.ofSeconds(8);

    private final Situation situation;
    private final HubWorkload workload;
    private final Admission admission;
    private final Sighting sighting;
    private final Instant now;

    Dispatched(Situation situation, HubWorkload workload, Admission admission) {
        this.situation = situation;
        this.workload = workload;
        this.admission = admission;
        this.sighting = situation.sighting();
        this.now = situation.now();
    }

    Step next() {
        HubJob job = situation.job();
        Optional<AttemptReport> ended = sighting.in(Phase.ENDED);
        if (job != null && ended.isPresent()) {
            return storeResult(job, ended.get());
        }
        if (job == null || job.meta().deleting() || workload.meta().deleting()) {
            return isGone() ? Lifecycle.discard(job, workload) : stop(job != null);
        }
        Optional<Problem> eviction = workload.eviction();
        if (eviction.isPresent() && !isGone()) {
            return stop(true);
        }
        if (eviction.isPresent()) {
            return job.isSuspended()
                    ? WorkloadWrites.requeue(workload, admission, eviction.get(), now)
                    : JobWrites.suspend(job);
        }
        return Evictions.cause(situation, job, workload, admission)
                .map(why -> evict(job, why))
                .orElseGet(() -> sighting instanceof Sighting.Absent ? assign(job) : follow(job));
    }

    /** The result is stored on the hub, so the copy may go. The finalizer stays until it has. */
    Step release() {
        return isGone() || sighting instanceof Sighting.Absent ? WorkloadWrites.removeFinalizer(workload) : stop(false);
    }

    /** The admission, with the pods whose room the cluster's own report does not show as taken yet. */
    Claim claim() {
        boolean creating = !(sighting instanceof Sighting.Reported)
                || sighting.in(Phase.CREATING).isPresent();
        Map<String, Integer> reported =
                sighting.in(Phase.RUNNING).map(AttemptReport::unbound).orElse(Map.of());
        List<PodSet> unbound = new ArrayList<>();
        for (PodSet podSet : workload.podSets()) {
            int count = Math.min(podSet.count(), creating ? podSet.count() : reported.getOrDefault(podSet.name(), 0));
            if (count > 0) {
                PodShape shape = podSet.shape();
                for (Flavor flavor : flavors(podSet.name())) {
                    shape = flavor.applyTo(shape);
                }
                unbound.add(new PodSet(podSet.name(), count, shape));
            }
        }
        return new Claim.Holding(admission, unbound);
    }

    /** A result wins over whatever stop was under way. */
    private Step storeResult(HubJob job, AttemptReport report) {
        if (!job.hasStarted(workload.attempt()) && !job.meta().deleting()) {
            return JobWrites.resume(job, workload.attempt(), admission.cluster());
        }
        return JobWrites.mirror(job, report, now).<Step>map(write -> write).orElse(Step.REST);
    }

    private Step assign(HubJob job) {
        Map<String, Copies.Injection> injections = new HashMap<>();
        for (Admission.Charge charge : admission.charges()) {
            List<Flavor> flavors = flavors(charge.podSet());
            if (flavors.size() < charge.flavorNames().size()) {
                return evict(
                        job, new Problem("FlavorNotFound", "A ResourceFlavor was deleted before the job started."));
            }
            Map<String, String> labels = new TreeMap<>();
            flavors.forEach(flavor -> labels.putAll(flavor.nodeLabels()));
            List<JsonNode> tolerations = flavors.stream()
                    .flatMap(flavor -> flavor.tolerations().valueStream())
                    .toList();
            injections.put(charge.podSet(), new Copies.Injection(labels, tolerations));
        }
        ObjectNode copy = Copies.prepare(job.kind(), job.object(), injections);
        return new Step.Order(admission.cluster(), new Message.Assign(workload.attempt(), copy), Step.REST);
    }

    /** The hub job is resumed only once the copy exists, which makes its annotation proof that one did. */
    private Step follow(HubJob job) {
        Optional<AttemptReport> running = sighting.in(Phase.RUNNING);
        if (running.isPresent() && !job.hasStarted(workload.attempt())) {
            return JobWrites.resume(job, workload.attempt(), admission.cluster());
        }
        return running.flatMap(report -> JobWrites.mirror(job, report, now))
                .<Step>map(write -> write.after(RUNNING_STATUS))
                .orElseGet(this::sayWhatHoldsItUp);
    }

    private Step evict(HubJob job, Problem why) {
        String text = "Attempt %d is withdrawn. %s".formatted(workload.attempt().number(), why.message());
        return WorkloadWrites.evict(workload, why, now).telling(new Notice(job, true, new Problem(why.reason(), text)));
    }

    /** Absence proves nothing here, since an assignment may be on its way: only GONE ends a stop. */
    private Step stop(boolean keepResult) {
        Message remove =
                new Message.Remove(workload.attempt(), workload.meta().key().namespace(), keepResult);
        return new Step.Order(admission.cluster(), remove, sayWhatHoldsItUp());
    }

    private boolean isGone() {
        return sighting.in(Phase.GONE).isPresent();
    }

    private Step sayWhatHoldsItUp() {
        Optional<Problem> why = holdUp();
        Conditions conditions = workload.conditions();
        Optional<Problem> stored = Optional.of(HubWorkload.WAITING_FOR_WORKER)
                .filter(conditions::has)
                .map(conditions::why);
        return stored.equals(why)
                ? Step.REST
                : WorkloadWrites.waitingForWorker(workload, why, now)
                        .after(why.isPresent() ? WORKER_PATIENCE : Duration.ZERO);
    }

    private Optional<Problem> holdUp() {
        String cluster = admission.cluster();
        if (sighting instanceof Sighting.OutOfReach lost) {
            return Optional.of(new Problem(
                    "WorkerOutOfReach",
                    "Cluster %s is out of reach, and the job stays assigned to it until it returns. %s"
                            .formatted(cluster, lost.why().message())));
        }
        if (sighting instanceof Sighting.Reported reported
                && !reported.report().note().isEmpty()) {
            AttemptReport report = reported.report();
            return Optional.of(new Problem(
                    report.phase() == Phase.INTERRUPTED ? "Stopping" : "Starting",
                    "On cluster %s, %s".formatted(cluster, report.note())));
        }
        return Optional.empty();
    }

    private List<Flavor> flavors(String podSet) {
        return admission.charges().stream()
                .filter(charge -> charge.podSet().equals(podSet))
                .flatMap(charge -> charge.flavorNames().stream())
                .flatMap(name -> situation.catalog().flavor(name).stream())
                .toList();
    }
}
