package fairlead.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.core.AgentCore;
import fairlead.agent.core.Call;
import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.simulation.kubernetes.Client;
import fairlead.manager.simulation.kubernetes.Kube;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Orderings that fewer than one seed in a hundred reaches, written out so that every build checks them. */
class RareOrderingsTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final Attempt ATTEMPT = new Attempt("workload-uid", 1);

    private final AgentCore agent = new AgentCore(Hub.ORIGIN, JobKinds.BUILT_IN, Client.TIMEOUT);
    private final ObjectNode job = HubUsers.job("train", 1, 1, 1, 500);

    @Test
    void aCreateIsRepeatedOnlyOnceTheLastOneCanNoLongerLand() {
        agent.obey(new Message.Assign(ATTEMPT, job, Progress.NONE));
        answer(Request.Verb.CREATE, new Reply.Unknown("no answer"), NOW);
        Instant timedOut = NOW.plus(Client.TIMEOUT);

        agent.tick();
        assertThat(agent.takeCalls(timedOut.minusMillis(1))).isEmpty();

        answer(Request.Verb.GET, new Reply.Refused(404, "not found"), timedOut);
        answer(Request.Verb.LIST, new Reply.Ok(Kube.json("{'items': []}")), timedOut);
        answer(Request.Verb.CREATE, new Reply.Unknown("no answer"), timedOut);
    }

    @Test
    void aCopyThatCameAndWentUnseenIsNotMadeAgainBesideItsPods() {
        agent.obey(new Message.Assign(ATTEMPT, job, Progress.NONE));
        answer(Request.Verb.CREATE, new Reply.Unknown("no answer"), NOW);

        Instant timedOut = NOW.plus(Client.TIMEOUT);
        answer(Request.Verb.GET, new Reply.Refused(404, "not found"), timedOut);
        answer(Request.Verb.LIST, new Reply.Unknown("no answer"), timedOut);
        Instant later = timedOut.plusSeconds(1);
        answer(Request.Verb.LIST, new Reply.Ok(Kube.json("{'items': [{'status': {'phase': 'Running'}}]}")), later);

        agent.tick();
        assertThat(agent.takeCalls(later)).isEmpty();
        assertThat(reportedPhases()).containsExactly(AttemptReport.Phase.INTERRUPTED);
    }

    @Test
    void aCopyWhosePodsAlsoCameAndWentIsNotMadeAgain() {
        agent.obey(new Message.Assign(ATTEMPT, job, Progress.NONE));
        answer(Request.Verb.CREATE, new Reply.Unknown("no answer"), NOW);
        showAPodComeAndGo();

        Instant timedOut = NOW.plus(Client.TIMEOUT);
        answer(Request.Verb.GET, new Reply.Refused(404, "not found"), timedOut);
        answer(Request.Verb.LIST, new Reply.Ok(Kube.json("{'items': []}")), timedOut);

        assertThat(reportedPhases()).containsExactly(AttemptReport.Phase.INTERRUPTED);
    }

    @Test
    void anAttemptStaysGoneWhenALaggingWatchShowsItsPod() {
        agent.obey(new Message.Remove(ATTEMPT, Kube.NAMESPACE, false));
        answerEveryListWithNothing();
        assertThat(reportedPhases()).containsExactly(AttemptReport.Phase.GONE);

        showAPodComeAndGo();

        answerEveryListWithNothing();
        assertThat(reportedPhases()).containsExactly(AttemptReport.Phase.GONE);
    }

    @Test
    void aWorkloadThatCameAndWentUnwatchedIsMadeAgain() {
        Core manager = new Core(JobKinds.BUILT_IN, QueueingPolicy.DEFAULT, Hub.IDENTITY);
        job.withObject("/metadata").put("uid", "job-uid");
        job.withObject("/metadata/labels").put(Names.QUEUE_LABEL, "shared");
        manager.handle(new Event.Observed(new Change.Stored(Kube.JOB, job)), NOW);
        manager.handle(new Event.Leads(1), NOW);
        Effect.Write create = writes(manager, NOW).get(0);
        ObjectNode workload = create.request().body().deepCopy();
        workload.withObjectProperty("metadata").put("uid", "workload-uid").put("resourceVersion", "2");
        job.withObjectProperty("spec").put("suspend", true);
        manager.handle(new Event.Observed(new Change.Stored(Kube.JOB, job)), NOW);
        manager.handle(new Event.Replied(create, new Reply.Ok(workload)), NOW);
        assertThat(writes(manager, NOW)).isEmpty();

        Instant later = NOW.plusSeconds(10);
        Effect.Write whyItWaits = writes(manager, later).get(0);
        manager.handle(new Event.Replied(whyItWaits, new Reply.Refused(404, "not found")), later);

        Effect.Write next = writes(manager, later.plusSeconds(10)).get(0);
        assertThat(next.request()).hasToString(create.request().toString());
    }

    private static List<Effect.Write> writes(Core manager, Instant now) {
        List<Effect.Write> writes = new ArrayList<>();
        for (Effect effect : manager.decide(now)) {
            if (effect instanceof Effect.Write write) {
                writes.add(write);
            } else if (effect instanceof Effect.Compute compute) {
                manager.handle(new Event.Computed(compute.task().get(), Duration.ZERO), now);
                writes.addAll(writes(manager, now));
            }
        }
        return writes;
    }

    private void showAPodComeAndGo() {
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, "train-1"));
        pod.withObjectProperty("metadata").put("uid", "pod-uid").set("labels", Json.tree(ATTEMPT.labels(Hub.ORIGIN)));
        agent.observe(new Change.Stored(ResourceType.POD, pod));
        agent.observe(new Change.Deleted(ResourceType.POD, ObjectKey.of(pod), "pod-uid"));
    }

    private void answer(Request.Verb expected, Reply reply, Instant now) {
        agent.tick();
        List<Call> calls = agent.takeCalls(now);
        assertThat(calls).map(call -> call.request().verb()).containsExactly(expected);
        agent.replied(calls.get(0), reply, now);
    }

    /** An attempt of unknown kind is looked for among the jobs of every kind, and then among the pods. */
    private void answerEveryListWithNothing() {
        agent.tick();
        for (List<Call> calls = agent.takeCalls(NOW); !calls.isEmpty(); calls = agent.takeCalls(NOW)) {
            assertThat(calls).map(call -> call.request().verb()).containsExactly(Request.Verb.LIST);
            agent.replied(calls.get(0), new Reply.Ok(Kube.json("{'items': []}")), NOW);
        }
    }

    private List<AttemptReport.Phase> reportedPhases() {
        return agent.takeDelta().orElseThrow().attempts().stream()
                .map(AttemptReport::phase)
                .toList();
    }
}
