package fairlead.cli.command.membership;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.api.nodes.Requirement;
import fairlead.api.worker.PlacementRules;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.Types;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.Invocation;
import fairlead.cli.command.clusters.WaitProgress;
import fairlead.runtime.kube.ApiPath;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The end of a join: the wait until the cluster is Ready, and what to do next.
 *
 * @param address the manager's address with --dial-in, and otherwise the worker's
 */
record JoinReadiness(
        Invocation invocation, JoinOptions options, Membership membership, ClusterClient worker, String address) {
    void await() {
        String name = membership.name();
        if (!options.dialIn
                && !options.noAgent
                && Join.isInsideHub(membership.hub().agentUrl())) {
            invocation.warn(
                    "agents are told to dial %s, which exists only inside the hub. Until the manager has another --agent-url, it uses the kubeconfig."
                            .formatted(membership.hub().agentUrl()));
        }
        if (options.noWait || (options.dialIn && options.noAgent)) {
            invocation.say("Cluster %s is registered. \"fairlead clusters\" shows when it is Ready.".formatted(name));
            return;
        }
        WorkerClusters workers = invocation.workers();
        WaitProgress.await(
                invocation,
                options.timeout,
                progress -> isReady(workers.get(name), progress),
                reason ->
                        "cluster %s is registered, but not Ready. %s %s Run join again, or undo it with \"fairlead leave %s\"."
                                .formatted(name, reason, remedy(), name));
        JsonNode cluster = workers.get(name);
        String link = Json.text(cluster.at("/status/link"));
        invocation.say("Cluster %s is Ready: link %s, %d nodes, %d free GPUs.%s"
                .formatted(
                        name,
                        link,
                        cluster.at("/status/nodes").asInt(0),
                        cluster.at("/status/freeGpus").asInt(0),
                        link.equals("Agent") || options.noAgent ? "" : " Its agent takes over once it runs."));
        if (!WorkerClusters.whyUnschedulable(cluster).isEmpty()) {
            invocation.warn("it takes no jobs until you run \"fairlead uncordon %s\".".formatted(name));
        }
        List<JsonNode> configs = invocation.hub().list(ApiPath.of(Types.MULTIKUEUE_CONFIG));
        if (configs.stream().noneMatch(config -> includes(config, Meta.of(cluster)))) {
            invocation.say(
                    configs.isEmpty()
                            ? "No queue sends jobs there yet. Make one with \"fairlead init\"."
                            : "No queue sends jobs there yet. Add it to spec.clusters of a MultiKueueConfig.");
        }
    }

    private static boolean isReady(JsonNode cluster, WaitProgress progress) {
        Conditions conditions = Conditions.of(cluster.path("status"));
        if (!conditions.isTrue("Ready")) {
            progress.note(conditions.has("Ready") ? conditions.message("Ready") : WaitProgress.NO_MANAGER);
        }
        return conditions.isTrue("Ready");
    }

    private String remedy() {
        return !options.dialIn
                ? "The hub calls it at %s; if it needs another address, give --server.".formatted(address)
                : podTrouble()
                        .orElse(
                                "The agent dials %s; see \"kubectl -n %s logs deployment/fairlead-agent\" on the worker."
                                        .formatted(address, Names.SYSTEM_NAMESPACE));
    }

    private Optional<String> podTrouble() {
        ApiPath pods = ApiPath.of(ResourceType.POD)
                .in(Names.SYSTEM_NAMESPACE)
                .with("labelSelector", "app.kubernetes.io/name=fairlead-agent");
        return worker.list(pods).stream()
                .flatMap(pod -> Stream.of(
                        pod.at("/status/containerStatuses/0/state/waiting"),
                        Conditions.of(pod.path("status")).find("PodScheduled")))
                .filter(state -> state.has("message"))
                .map(state -> "The agent's pod does not start: %s (%s)."
                        .formatted(Json.text(state.path("reason")), Json.text(state.path("message"))))
                .findFirst();
    }

    static boolean lists(JsonNode config, String cluster) {
        return Json.texts(config.at("/spec/clusters")).contains(cluster);
    }

    private static boolean includes(JsonNode config, Meta cluster) {
        return lists(config, cluster.name())
                || PlacementRules.clusterSelector(Meta.of(config).annotations())
                        .filter(selector -> Requirement.allMatch(selector, cluster.labels()))
                        .isPresent();
    }
}
