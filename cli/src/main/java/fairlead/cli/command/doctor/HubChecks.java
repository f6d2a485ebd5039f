package fairlead.cli.command.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kueue.Kueue;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.HubInfo;
import fairlead.cli.client.Poll;
import fairlead.cli.client.Types;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.kube.ApiPath;
import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks of the manager, and of what it needs on the hub. */
record HubChecks(ClusterClient hub, String namespace, Clock clock) {
    private static final String SEE_MANAGER = "Check that the manager runs, and read its log.";

    List<Finding> crds() {
        List<ResourceType> served = new ArrayList<>(hub.served(Kueue.GROUP, Kueue.V1BETA2));
        served.addAll(hub.served(Types.WORKER_CLUSTER.group(), Types.WORKER_CLUSTER.version()));
        List<String> missing = Types.CUSTOM.stream()
                .filter(type -> !served.contains(type))
                .map(ResourceType::kind)
                .toList();
        return List.of(
                missing.isEmpty()
                        ? Finding.ok("All %d kinds are served.".formatted(Types.CUSTOM.size()))
                        : Finding.problem(
                                "%s does not serve %s.".formatted(hub.address(), String.join(", ", missing)),
                                "Check that this context is the hub, and run: kubectl apply --server-side -f deploy/crds"));
    }

    List<Finding> kueue() {
        Set<String> kueueWebhooks = Set.of("mworkload.kb.io", "mclusterqueue.kb.io");
        return List.of(hub.list(ApiPath.of(Types.MUTATING_WEBHOOKS)).stream()
                .filter(found -> found.path("webhooks")
                        .valueStream()
                        .anyMatch(webhook -> kueueWebhooks.contains(Json.text(webhook.path("name")))))
                .findFirst()
                .map(found -> Finding.problem(
                        "Kueue is installed too (MutatingWebhookConfiguration %s), and the manager refuses to start beside it."
                                .formatted(ObjectKey.of(found)),
                        "Remove Kueue's controller and webhooks; its CRDs can stay."))
                .orElse(Finding.ok("Kueue's own controller is not installed.")));
    }

    List<Finding> leader() {
        String home = HubInfo.on(hub).map(HubInfo::namespace).orElse(Names.SYSTEM_NAMESPACE);
        ApiPath path = ApiPath.of(ResourceType.LEASE).in(home).named(Names.MANAGER);
        JsonNode lease = hub.find(path).orElseGet(Json::object).path("spec");
        String holder = Json.text(lease.path("holderIdentity"));
        if (holder.isEmpty()) {
            return List.of(Finding.problem("No manager leads, so no job is admitted.", SEE_MANAGER));
        }
        Duration duration =
                Duration.ofSeconds(lease.path("leaseDurationSeconds").asLong(15));
        Instant renewed = Conditions.instant(Json.text(lease.path("renewTime")));
        // This machine's clock may be off, so a Lease that looks old is watched for its next renewal.
        boolean alive = Duration.between(renewed, clock.instant()).abs().compareTo(duration.dividedBy(2)) < 0
                || Poll.until(
                        duration.dividedBy(3), () -> !hub.get(path).path("spec").equals(lease));
        return List.of(
                alive
                        ? Finding.ok("%s leads.".formatted(holder))
                        : Finding.problem(
                                "%s has not renewed its Lease since %s, so no job is admitted."
                                        .formatted(holder, Conditions.timestamp(renewed)),
                                SEE_MANAGER));
    }

    /** Only the API server can tell whether it reaches the webhooks, so it is given a Job as a dry run. */
    List<Finding> webhooks() {
        try {
            JsonNode job = hub.post(ApiPath.of(ResourceType.JOB).in(namespace).with("dryRun", "All"), probe());
            return List.of(
                    job.at("/spec/suspend").asBoolean(false)
                            ? Finding.ok("They answer: a dry run of a Job in namespace %s was held for its queue."
                                    .formatted(namespace))
                            : Finding.problem(
                                    "A queued Job in namespace %s would not be held, and would run on the hub."
                                            .formatted(namespace),
                                    "The leading manager registers the webhooks. " + SEE_MANAGER));
        } catch (CommandException e) {
            if (e.getMessage().contains("failed calling webhook") || e.isTransient()) {
                return List.of(Finding.problem(
                        "No job can be queued: " + e.getMessage(),
                        "Check that the manager runs, and that the hub's API server can reach its --webhook-url."));
            }
            return List.of(new Finding(
                    Finding.Level.SKIPPED,
                    "A dry run of a Job was refused: " + e.getMessage(),
                    "Give -n a namespace in which you may create Jobs."));
        }
    }

    private ObjectNode probe() {
        ObjectNode job = ResourceType.JOB.newObject(new ObjectKey(namespace, "fairlead-doctor"));
        job.withObject("/metadata/labels").put(Names.QUEUE_LABEL, "fairlead-doctor");
        job.withObject("/spec/template/spec")
                .put("restartPolicy", "Never")
                .putArray("containers")
                .addObject()
                .put("name", "main")
                .put("image", "never-pulled");
        return job;
    }

    List<Finding> certificate() {
        return List.of(HubInfo.on(hub)
                .map(found -> checkCaExpiry(found.caPem(), clock.instant()))
                .orElse(Finding.problem("No manager has registered its webhooks and its CA.", SEE_MANAGER)));
    }

    /** While a CA is being replaced the bundle holds two, and the later expiry counts. */
    static Finding checkCaExpiry(String pem, Instant now) {
        String remedy = "Replace it, as docs/security.md says.";
        Optional<Instant> end;
        try {
            end =
                    CertificateFactory.getInstance("X.509")
                            .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
                            .stream()
                            .map(certificate -> ((X509Certificate) certificate)
                                    .getNotAfter()
                                    .toInstant())
                            .max(Instant::compareTo);
        } catch (CertificateException e) {
            end = Optional.empty();
        }
        if (end.isEmpty()) {
            return Finding.problem(
                    "The webhooks' caBundle holds no certificate.",
                    "The leading manager puts that right. " + SEE_MANAGER);
        }
        if (now.isAfter(end.get())) {
            return Finding.problem("The manager's CA expired at %s.".formatted(end.get()), remedy);
        }
        String message = "The manager's CA expires at %s.".formatted(end.get());
        return now.plus(CliLimits.CA_EXPIRY_WARNING).isAfter(end.get())
                ? Finding.warning(message, remedy)
                : Finding.ok(message);
    }

    List<Finding> aggregatedApi() {
        return Stream.of(Types.INSPECTED_WORKLOAD, Types.VISIBLE_LOCAL_QUEUE)
                .map(this::apiService)
                .toList();
    }

    private Finding apiService(ResourceType type) {
        String name = type.version() + "." + type.group();
        Optional<JsonNode> service =
                hub.find(ApiPath.of(ResourceType.API_SERVICE).named(name));
        if (service.isEmpty()) {
            return Finding.warning(
                    "APIService %s is not registered, so %s."
                            .formatted(
                                    name,
                                    type.equals(Types.INSPECTED_WORKLOAD)
                                            ? "explain and logs do not work"
                                            : "jobs shows no place in line"),
                    "Unless that is meant, start the manager without --aggregated-api=false.");
        }
        Conditions conditions = Conditions.of(service.get().path("status"));
        return conditions.isTrue("Available")
                ? Finding.ok("APIService %s is available.".formatted(name))
                : Finding.problem(
                        "APIService %s is unavailable: %s".formatted(name, conditions.message("Available")),
                        "Check that the manager runs, and that the hub's API server can reach its webhook port.");
    }
}
