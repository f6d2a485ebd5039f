package fairlead.cli.command.doctor;

import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.WorkerClusters;
import fairlead.runtime.kube.ApiPath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks of the workers and the queues, by their conditions. The manager's messages bring their own remedies. */
record FleetChecks(ClusterClient hub) {
    private static final List<String> BAD_IF_TRUE = List.of(
            "KindsNotWatched",
            "JobsFailing",
            "JobsSuspended",
            "ReviewsIncomplete",
            "PoolsUnavailable",
            "UnknownCopies");
    private static final List<String> BAD_IF_FALSE = List.of("KubeconfigValid", "AgentSecretWritten");
    private static final String UNSEEN = "The manager has not looked at it yet. Check that one leads.";

    List<Finding> workers() {
        List<JsonNode> clusters = new WorkerClusters(hub).all();
        if (clusters.isEmpty()) {
            return List.of(Finding.warning("No worker is registered.", "Add one with \"fairlead join\"."));
        }
        List<Finding> findings =
                clusters.stream().flatMap(cluster -> worker(cluster).stream()).toList();
        return findings.isEmpty()
                ? List.of(Finding.ok("Ready: %d of %d.".formatted(clusters.size(), clusters.size())))
                : findings;
    }

    private static List<Finding> worker(JsonNode cluster) {
        String name = ObjectKey.of(cluster).name();
        Conditions conditions = Conditions.of(cluster.path("status"));
        if (!conditions.isTrue("Ready")) {
            return List.of(Finding.problem(
                    "%s is not Ready. %s"
                            .formatted(name, conditions.has("Ready") ? conditions.message("Ready") : UNSEEN),
                    "If it is gone for good, run \"fairlead give-up %s\".".formatted(name)));
        }
        List<Finding> findings = new ArrayList<>();
        Stream.concat(
                        BAD_IF_TRUE.stream().filter(conditions::isTrue),
                        BAD_IF_FALSE.stream().filter(type -> conditions.has(type) && !conditions.isTrue(type)))
                .forEach(type -> findings.add(Finding.warning(name + ": " + conditions.message(type), "")));
        if (cluster.at("/status/agentMissing").asBoolean(false)) {
            findings.add(Finding.warning(
                    "%s has lost its agent, and the manager stands in through the kubeconfig.".formatted(name),
                    "Check the agent's pod there, and that it can reach the manager's --agent-url."));
        }
        if (!WorkerClusters.whyUnschedulable(cluster).isEmpty()) {
            findings.add(Finding.warning(
                    "%s takes no jobs. %s".formatted(name, WorkerClusters.whyUnschedulable(cluster)),
                    "To use it again, run \"fairlead uncordon %s\".".formatted(name)));
        }
        return findings;
    }

    List<Finding> queues() {
        List<Finding> findings = new ArrayList<>();
        int localQueues = 0;
        for (ResourceType type : List.of(HubTypes.CHECK, HubTypes.CLUSTER_QUEUE, HubTypes.LOCAL_QUEUE)) {
            for (JsonNode object : hub.list(ApiPath.of(type))) {
                findings.addAll(queue(type, object));
                localQueues += type.equals(HubTypes.LOCAL_QUEUE) ? 1 : 0;
            }
        }
        if (localQueues == 0) {
            findings.add(
                    Finding.warning("There is no LocalQueue for jobs to name.", "Make one with \"fairlead init\"."));
        }
        return findings.isEmpty()
                ? List.of(Finding.ok("Active: %d of %d.".formatted(localQueues, localQueues)))
                : findings;
    }

    private static List<Finding> queue(ResourceType type, JsonNode object) {
        String subject = type.kind() + " " + ObjectKey.of(object);
        Conditions conditions = Conditions.of(object.path("status"));
        String reason = conditions.reason("Active");
        List<Finding> findings = new ArrayList<>();
        if (reason.equals("Stopped")) {
            findings.add(Finding.warning(subject + " is stopped.", "To admit jobs again, remove its spec.stopPolicy."));
        } else if (reason.equals("SomeActiveClusters")) {
            findings.add(Finding.warning(
                    subject + ": " + conditions.message("Active"),
                    "Mend those clusters, or remove them from its MultiKueueConfig."));
        } else if (!conditions.isTrue("Active") && !reason.equals("ClusterQueueIsInactive")) {
            // A LocalQueue that is inactive because of its ClusterQueue would only repeat the ClusterQueue's finding.
            findings.add(Finding.problem(
                    "%s is inactive. %s"
                            .formatted(subject, conditions.has("Active") ? conditions.message("Active") : UNSEEN),
                    ""));
        }
        if (conditions.isTrue("FieldsIgnored")) {
            findings.add(Finding.warning(subject + ": " + conditions.message("FieldsIgnored"), ""));
        }
        return findings;
    }
}
