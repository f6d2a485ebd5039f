package fairlead.cli.command.membership;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.AgentSecret;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.Manifest;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What join refuses to touch. Each check throws a {@link CommandException}. */
record JoinConflicts(Membership membership, String clusterId) {
    /** The cluster that a WorkerCluster stands for; empty if that is not known yet. */
    static String clusterIdOf(JsonNode workerCluster) {
        String reported = Json.text(workerCluster.at("/status/clusterId"));
        return reported.isEmpty() ? Meta.of(workerCluster).labels().getOrDefault(Membership.CLUSTER_ID, "") : reported;
    }

    void checkFleet(List<JsonNode> workerClusters) {
        for (JsonNode cluster : workerClusters) {
            String other = ObjectKey.of(cluster).name();
            boolean sameName = other.equals(membership.name());
            boolean sameCluster = clusterIdOf(cluster).equals(clusterId);
            if (sameCluster && !sameName) {
                throw new CommandException(
                        "this cluster is already registered as %s. Use it under that name, or let it leave first."
                                .formatted(other));
            }
            if (sameCluster && !membership.made(cluster)) {
                throw new CommandException(
                        "this cluster is already registered as %s, by hand. Nothing was changed.".formatted(other));
            }
            if (sameName && !sameCluster) {
                throw new CommandException(
                        "the name %s is taken by another cluster. Give --name another one.".formatted(other));
            }
        }
    }

    void checkOnHub(Manifest wanted, JsonNode stored) {
        if (!membership.made(stored)
                || !clusterId.equals(Meta.of(stored).labels().get(Membership.CLUSTER_ID))) {
            throw new CommandException(
                    "the hub already has %s, and join did not make it for this cluster. Delete it, or give --name another name."
                            .formatted(wanted));
        }
    }

    void checkAgentSecret(JsonNode stored) {
        if (!membership.hub().origin().equals(Meta.of(stored).labels().get(Names.ORIGIN_LABEL))) {
            throw new CommandException(
                    ("Secret %s on the worker is not this hub's: its agent dials %s. Let the worker leave that hub"
                                    + " first, or delete the Secret.")
                            .formatted(
                                    AgentSecret.KEY, Secrets.text(stored, "url").strip()));
        }
    }

    /** An object that was installed some other way, such as by Helm, is used as it is, provided that it grants enough. */
    void checkOnWorker(Manifest wanted, JsonNode stored) {
        Meta meta = Meta.of(stored);
        if (meta.deleting()) {
            throw new CommandException(
                    "%s on the worker is being deleted. Try again once it has gone.".formatted(wanted));
        }
        if (membership.made(stored) || wanted.is(ResourceType.NAMESPACE)) {
            return;
        }
        Map<String, String> labels = meta.labels();
        if (labels.containsKey(Membership.JOINED_BY)) {
            boolean thisHub = membership.hub().origin().equals(labels.get(Membership.JOINED_BY));
            throw new CommandException(
                    "the worker has joined %s hub as %s (%s says so). Run \"fairlead leave %s\" on that hub first."
                            .formatted(
                                    thisHub ? "this" : "another",
                                    labels.get(Membership.JOINED_AS),
                                    wanted,
                                    labels.get(Membership.JOINED_AS)));
        }
        if (grantsTokens(wanted.object()) && !grantsTokens(stored)) {
            throw new CommandException(
                    ("%s on the worker was installed otherwise, and does not let the hub renew its token. Upgrade the"
                                    + " agent's chart or apply deploy/agent-rbac.yaml there, or join with --dial-in.")
                            .formatted(wanted));
        }
        if (wanted.is(ResourceType.SECRET)) {
            throw new CommandException(
                    "%s on the worker was not made by join, so leave could not revoke the hub's token. Delete it."
                            .formatted(wanted));
        }
        List<String> bound = subjects(stored);
        if (!bound.containsAll(subjects(wanted.object()))) {
            throw new CommandException(
                    ("%s on the worker was installed otherwise, and does not bind %s. Add that (in the chart:"
                                    + " hubAccount=true), or join with --dial-in.")
                            .formatted(wanted, String.join(" and ", subjects(wanted.object()))));
        }
    }

    private static boolean grantsTokens(JsonNode role) {
        return role.path("rules")
                .valueStream()
                .anyMatch(rule -> Json.texts(rule.path("resources")).contains("serviceaccounts/token"));
    }

    private static List<String> subjects(JsonNode binding) {
        return binding.path("subjects")
                .valueStream()
                .map(subject -> Json.text(subject.path("name")))
                .toList();
    }
}
