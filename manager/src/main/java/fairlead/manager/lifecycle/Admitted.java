package fairlead.manager.lifecycle;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.Injection;
import fairlead.api.kube.Conditions;
import fairlead.manager.scheduler.Admission;
import fairlead.manager.scheduler.Flavor;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** What holds for an admitted workload wherever it runs. */
record Admitted(Situation situation, HubWorkload workload, Admission admission) {
    /** A job that ends within this time has its status written only once. */
    static final Duration RUNNING_STATUS = Duration.ofSeconds(3);
    /** Long enough for a reconnect or an ordinary stop to pass without a write for every job. */
    static final Duration PATIENCE = Duration.ofSeconds(8);

    List<Flavor> flavors(String podSet) {
        return admission.charges().stream()
                .filter(charge -> charge.podSet().equals(podSet))
                .flatMap(charge -> charge.flavorNames().stream())
                .flatMap(name -> situation.catalog().flavor(name).stream())
                .toList();
    }

    /** Goes on with what each pod set is to be given, unless a flavor that it was charged has gone. */
    Step withInjections(HubJob job, Map<String, String> labels, Function<Map<String, Injection>, Step> next) {
        Map<String, Injection> injections = new HashMap<>();
        for (Admission.Charge charge : admission.charges()) {
            List<Flavor> flavors = flavors(charge.podSet());
            if (flavors.size() < charge.flavorNames().size()) {
                return evict(
                        job, new Problem("FlavorNotFound", "A ResourceFlavor was deleted before the job started."));
            }
            Map<String, String> nodeLabels = new TreeMap<>();
            flavors.forEach(flavor -> nodeLabels.putAll(flavor.nodeLabels()));
            List<JsonNode> tolerations = flavors.stream()
                    .flatMap(flavor -> flavor.tolerations().valueStream())
                    .toList();
            injections.put(
                    charge.podSet(),
                    new Injection(
                            labels,
                            Map.of(Names.WORKLOAD_ANNOTATION, workload.meta().name()),
                            nodeLabels,
                            tolerations));
        }
        return next.apply(injections);
    }

    Step evict(HubJob job, Problem why) {
        String text = "Attempt %d is withdrawn. %s".formatted(workload.attempt().number(), why.message());
        return WorkloadWrites.evict(workload, why, situation.now())
                .telling(new Notice(job, true, new Problem(why.reason(), text)));
    }

    /** Stores what holds the workload up, or that nothing does any more. */
    Optional<Step> say(Optional<Problem> holdUp) {
        Conditions conditions = workload.conditions();
        Optional<Problem> stored = Optional.of(HubWorkload.WAITING_FOR_WORKER)
                .filter(conditions::has)
                .map(conditions::why);
        return stored.equals(holdUp)
                ? Optional.empty()
                : Optional.of(WorkloadWrites.waitingForWorker(workload, holdUp, situation.now())
                        .after(holdUp.isPresent() ? PATIENCE : Duration.ZERO));
    }

    Optional<Step> sayIfReady(HubJob job) {
        return job.kind().isReady(job.object()) && !workload.conditions().isTrue(HubWorkload.PODS_READY)
                ? Optional.of(
                        WorkloadWrites.podsReady(workload, situation.now()).after(RUNNING_STATUS))
                : Optional.empty();
    }
}
