package fairlead.cli.command.migrate.jobs;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves the gate of a StatefulSet that runs on the hub, without a rollout. Its controller tells an outdated pod only by the
 * label with its revision. So rollouts are turned off, the template is edited, the pods that were up to date are labelled
 * with the new revision, and rollouts are turned on again. A gate means nothing to a pod that has passed it.
 */
final class RunningSets {

    /** On a set whose rollouts the move has turned off: the strategy that it gets back. */
    private static final String STRATEGY_ANNOTATION = Names.PREFIX + "strategy-before-move";

    /** On a set whose template the move has edited: the revision that was the latest until then. */
    private static final String REVISION_ANNOTATION = Names.PREFIX + "revision-before-move";

    private static final String STRATEGY = "/spec/updateStrategy";
    private static final String ON_DELETE = "OnDelete";

    private RunningSets() {}

    /** What to tell the user while the set does not have its strategy back. */
    static Optional<String> unfinished(KueueJob work) {
        return work.job()
                .filter(job -> job.isSet() && job.meta().annotations().containsKey(STRATEGY_ANNOTATION))
                .map(
                        "%s rolls nothing out until its controller has seen the new revision on all its pods. Delete any gated pod that Kueue had not labelled yet."
                                ::formatted);
    }

    /** Whether the controller may make pods from an earlier template. That has no gate, so they would start unasked. */
    static boolean usesEarlierTemplates(KueueJob.Job set) {
        JsonNode strategy = set.object().at(STRATEGY);
        JsonNode status = set.object().path("status");
        return !Json.text(strategy.path("type")).equals(ON_DELETE)
                && (strategy.at("/rollingUpdate/partition").asInt(0) > 0
                        || !status.path("currentRevision").equals(status.path("updateRevision")));
    }

    /** The next writes towards a template with the gate, or without it. A pass in the other direction is finished first. */
    static List<Write> writes(KueueJob work, boolean gated) {
        KueueJob.Job set = work.job().orElseThrow();
        String strategy = Meta.annotation(set.object(), STRATEGY_ANNOTATION);
        String earlier = Meta.annotation(set.object(), REVISION_ANNOTATION);
        String latest = Json.text(set.object().at("/status/updateRevision"));
        if (set.meta().deleting() || (strategy.isEmpty() ? set.isSuspended() == gated : !isObserved(set))) {
            return List.of();
        }
        ObjectNode edited = set.object().deepCopy();
        ObjectNode notes = edited.withObject("/metadata/annotations");
        if (strategy.isEmpty()) {
            notes.put(STRATEGY_ANNOTATION, edited.withObject(STRATEGY).toString());
            edited.withObject(STRATEGY).removeAll().put("type", ON_DELETE);
        } else if (earlier.isEmpty() && set.isSuspended() != gated) {
            notes.put(REVISION_ANNOTATION, latest);
            SetGates.move(edited, set, gated);
        } else if (!podsOf(work, earlier).isEmpty()) {
            ObjectNode patch = Json.object();
            patch.withObject("/metadata/labels").put(ReplicatedKind.REVISION_LABEL, latest);
            return podsOf(work, earlier).stream()
                    .flatMap(pod -> Write.patch(Fate.HUB, ResourceType.POD, pod, patch))
                    .toList();
        } else if (hasSeenTheLabels(set, earlier, podsOf(work, latest).size())) {
            notes.remove(List.of(STRATEGY_ANNOTATION, REVISION_ANNOTATION));
            Json.put(edited, STRATEGY, Json.MAPPER.readTree(strategy));
        }
        return Write.patch(Fate.HUB, set.kind().type(), set.object(), Json.mergePatch(set.object(), edited))
                .toList();
    }

    private static List<ObjectNode> podsOf(KueueJob work, String revision) {
        return work.pods().stream()
                .filter(pod -> !Meta.of(pod).deleting())
                .filter(pod -> revision.equals(Meta.of(pod).labels().get(ReplicatedKind.REVISION_LABEL)))
                .toList();
    }

    private static boolean isObserved(KueueJob.Job set) {
        return set.object().at("/status/observedGeneration").asLong(0)
                >= set.meta().generation();
    }

    /** The controller's view of the pods may lag, and it would replace a pod that it still takes for outdated. */
    private static boolean hasSeenTheLabels(KueueJob.Job set, String earlier, int upToDate) {
        JsonNode status = set.object().path("status");
        return status.path("updatedReplicas").asInt(0) >= upToDate
                && !(Json.text(status.path("currentRevision")).equals(earlier)
                        && status.path("currentReplicas").asInt(0) > 0);
    }
}
