package fairlead.agent.core.faults;

import fairlead.api.Json;
import fairlead.api.faults.Disruption;
import fairlead.api.faults.PodEnd;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.NodeFault.Cause;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * What its events still say of a Job's pod that has gone. Times are the epoch seconds at which the events were stored.
 *
 * @param index its completion index; empty if it has none
 * @param killed when its kubelet last stopped a container of it; 0 if they all ended by themselves
 */
public record VanishedPod(String uid, String name, String index, String node, long firstSeen, long killed) {
    private static final Pattern SCHEDULED = Pattern.compile("Successfully assigned \\S+ to (\\S+)");

    /** The Job's pods that the events place on a node. Events that are older than the Job are those of a namesake. */
    public static List<VanishedPod> in(JsonNode podEvents, Meta job) {
        Pattern podOfJob = Pattern.compile(Pattern.quote(job.name()) + "(?:-([0-9]{1,9}))?-[a-z0-9]{5}");
        Map<String, VanishedPod> pods = new TreeMap<>();
        for (JsonNode event : podEvents) {
            Matcher name = podOfJob.matcher(Json.text(event.at("/involvedObject/name")));
            Matcher scheduled = SCHEDULED.matcher(Json.text(event.path("message")));
            String node = scheduled.matches() ? scheduled.group(1) : Json.text(event.at("/source/host"));
            long at = timeOf(event);
            if (name.matches() && !node.isEmpty() && at >= job.created().getEpochSecond()) {
                VanishedPod pod = new VanishedPod(
                        Json.text(event.at("/involvedObject/uid")),
                        name.group(),
                        Objects.requireNonNullElse(name.group(1), ""),
                        node,
                        at,
                        Json.text(event.path("reason")).equals("Killing") ? at : 0);
                pods.merge(pod.uid(), pod, VanishedPod::with);
            }
        }
        return List.copyOf(pods.values());
    }

    public boolean wasKilled() {
        return killed != 0;
    }

    /** How the pod ended, if its node began to shut down while it ran. The node may be well again by now. */
    public Optional<PodEnd> endInShutdown(JsonNode shutdownEvents) {
        return shutdownEvents
                .valueStream()
                .filter(event -> Json.text(event.at("/involvedObject/name")).equals(node))
                // The same reason also announces that a shutdown was called off.
                .filter(event -> !Json.text(event.path("message")).contains("cancellation"))
                .map(VanishedPod::timeOf)
                .filter(began -> firstSeen <= began && began <= killed)
                .findFirst()
                .map(began -> new PodEnd(
                        uid,
                        name,
                        "",
                        node,
                        index,
                        firstSeen,
                        killed,
                        false,
                        true,
                        new Disruption(Cause.RECLAIMED, "the node's Shutdown event", began),
                        Map.of(),
                        Map.of(PodEnd.TARGET, "True")));
    }

    private VanishedPod with(VanishedPod other) {
        return new VanishedPod(
                uid, name, index, node, Math.min(firstSeen, other.firstSeen), Math.max(killed, other.killed));
    }

    private static long timeOf(JsonNode event) {
        return Meta.of(event).created().getEpochSecond();
    }
}
