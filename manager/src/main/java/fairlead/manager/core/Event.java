package fairlead.manager.core;

import fairlead.api.Problem;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.Reply;
import fairlead.api.protocol.Message;
import fairlead.api.review.FollowedObject;
import fairlead.api.topology.NodeReport;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.effects.Effect.Computation;
import fairlead.manager.core.explain.Inspection;
import fairlead.manager.core.workers.Probe;
import java.time.Duration;
import java.util.Set;

/** Something that happened outside the core. */
public sealed interface Event {
    record Observed(Change change) implements Event {}

    /** From the watch of queued pods, which unlike that of the pods of hub-local jobs also shows a pod that has ended. */
    record QueuedPod(Change change) implements Event {}

    /** From the watch of the failed pods of hub-local jobs. */
    record FailedHubPod(Change change) implements Event {}

    /** Every watch of the hub has delivered its first list. From now on the core stands by: it keeps its state ready. */
    record Synced() implements Event {}

    /** The manager holds the Lease, and the core has been given all that the hub had stored when it took it. */
    record Leads(long epoch) implements Event {}

    /** A ConfigMap or a Secret on the hub has changed. {@code follows} is false once it has gone, or stays behind. */
    record Followable(FollowedObject object, boolean follows) implements Event {}

    /** The objects that follow jobs have been listed in this namespace, or in all if it is empty. */
    record FollowablesListed(String namespace) implements Event {}

    /** Someone waits to read the core. It changes nothing, but ends the wait for events. */
    record Asked() implements Event {}

    /** The kinds of job that are known, and the names of those whose jobs have been listed on the hub. */
    record Kinds(JobKinds known, Set<String> listed) implements Event {}

    /** A user's question needs these clusters' reviews. */
    record ReviewsWanted(long ticket, Inspection.Unreviewed what) implements Event {}

    /** Something has changed on the hub's own nodes, which are watched as {@link Effect.WatchHubNodes} says. */
    record HubNodesChanged(NodeReport report) implements Event {}

    record Replied(Effect.Write write, Reply reply) implements Event {}

    record Computed(Computation result, Duration took) implements Event {}

    /** An agent that has proved that it speaks for this cluster asks for a session. */
    record Greeted(long session, String cluster, Link link, Message.Hello hello) implements Event {}

    record Heard(long session, Message message) implements Event {}

    record Closed(long session, String why) implements Event {}

    /** An agent for this cluster was turned away, because the hub does not accept its token. */
    record TurnedAway(String cluster) implements Event {}

    /** The outcome of using a cluster's kubeconfig, as a condition for its WorkerCluster. */
    record Probed(String cluster, Probe probe, boolean passed, Problem detail) implements Event {}
}
