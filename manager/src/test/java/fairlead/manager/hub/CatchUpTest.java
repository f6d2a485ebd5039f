package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.Watched;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The test plays a watch of three Workloads. */
class CatchUpTest implements Watched {
    private final List<String> calls = new ArrayList<>();
    private final Queue<Reply> failures = new ArrayDeque<>();
    private final Queue<Promise<Void>> timers = new ArrayDeque<>();
    private final Promise<Void> caughtUp = Promise.promise();
    private Predicate<JsonNode> isLaterWrite;

    @Test
    void aSmallCollectionIsListedAndNotWrittenTo() {
        Future<Void> done = catchUp(3);

        assertThat(calls).containsExactly("relist");
        assertThat(done.isComplete()).isFalse();
    }

    @Test
    void aLargeOneIsMarkedAndOnlyAMarkOfThisTermCounts() {
        Future<Void> done = catchUp(2);

        assertThat(calls).containsExactly("a=7/1", "a=");
        assertThat(isLaterWrite).accepts(marked("7/1")).rejects(marked("6/1"), marked("77/1"), Json.object());
        assertThat(done.isComplete()).isFalse();
        caughtUp.complete();
        assertThat(done.succeeded()).isTrue();
    }

    @Test
    void aMarkThatIsLateCostsANewConnectionAndThenAList() {
        Future<Void> done = catchUp(2);

        timers.remove().complete();
        assertThat(calls).endsWith("reconnect");
        timers.remove().complete();

        assertThat(calls)
                .anyMatch(call -> call.contains("their watch lags behind"))
                .endsWith("relist");
        assertThat(done.isComplete()).isFalse();
        caughtUp.complete();
        assertThat(done.succeeded()).isTrue();
    }

    @Test
    void anotherObjectIsTriedAndAMarkThatMayHaveLandedIsTakenOff() {
        failures.addAll(List.of(new Reply.Refused(404, "not found"), new Reply.Unknown("no answer")));

        catchUp(2);

        assertThat(calls).containsExactly("a=7/1", "b=7/2", "b=", "c=7/3", "c=");
    }

    @Test
    void objectsThatAPolicyGuardsAreListedAndTheLogSaysWhy() {
        keys().forEach(key -> failures.add(new Reply.Refused(403, "denied by policy")));

        Future<Void> done = catchUp(2);

        assertThat(calls).anyMatch(call -> call.contains("denied by policy")).endsWith("relist");
        assertThat(done.isComplete()).isFalse();
    }

    private Future<Void> catchUp(int mostToList) {
        return new CatchUp(7, mostToList, this::send, time -> Future.<Void>future(timers::add), calls::add)
                .byMark(this);
    }

    private Future<Reply> send(Request patch) {
        calls.add(patch.key().name() + "="
                + Json.text(patch.body().at("/metadata/annotations").path(Names.TAKEOVER_ANNOTATION)));
        return Future.succeededFuture(failures.isEmpty() ? new Reply.Ok(Json.object()) : failures.remove());
    }

    private static JsonNode marked(String mark) {
        var object = Json.object();
        object.withObject("/metadata/annotations").put(Names.TAKEOVER_ANNOTATION, mark);
        return object;
    }

    @Override
    public ResourceType type() {
        return HubTypes.WORKLOAD;
    }

    @Override
    public Future<Void> listed() {
        return Future.succeededFuture();
    }

    @Override
    public Set<ObjectKey> keys() {
        return new TreeSet<>(List.of(new ObjectKey("ml", "a"), new ObjectKey("ml", "b"), new ObjectKey("ml", "c")));
    }

    @Override
    public Future<Void> caughtUp(Predicate<JsonNode> test) {
        isLaterWrite = test;
        return caughtUp.future();
    }

    @Override
    public void reconnect() {
        calls.add("reconnect");
    }

    @Override
    public void relist() {
        calls.add("relist");
    }
}
