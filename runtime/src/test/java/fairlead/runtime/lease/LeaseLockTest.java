package fairlead.runtime.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.Loopback;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

@Tag("medium")
class LeaseLockTest extends Loopback {
    private static final Duration SHORT = Duration.ofSeconds(2);
    /** Outlasts every test, so no test that uses this duration sees a Lease expire. */
    private static final Duration LONG = Duration.ofMinutes(10);

    private static final Request WRITE = Request.delete(ResourceType.POD, new ObjectKey("ml", "pod"), "uid-1");

    private final Map<String, ObjectNode> leases = new ConcurrentHashMap<>();
    private int version;

    @Test
    void aHolderThatRenewsKeepsTheLeaseBeyondItsDuration() {
        var first = holder(SHORT, 1);

        var second = new Contender(SHORT, 1);
        // The standby reads twice a second, so the seventh read comes a second after an unrenewed lease would have run
        // out.
        patiently().until(() -> second.leaseRequests.size() >= 7);

        assertThat(second.acquired.isComplete()).isFalse();
        assertThat(second.send().error()).contains("Lease fairlead-system/lock is not held: waiting for ");
        assertThat(second.writes).isEmpty();
        assertThat(first.lock.lost().isComplete()).isFalse();
    }

    @Test
    void aWriteWaitsForAsLongAsTheServerAskedWhileTheLeaseIsStillRenewed() {
        var first = holder(SHORT, 1);
        first.writeAnswer = 429;
        first.send();
        first.writeAnswer = 200;

        assertThat(first.send()).isInstanceOf(Reply.Ok.class);
        assertThat(Duration.ofNanos(first.writeTimes.get(1) - first.writeTimes.get(0)))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    }

    @Test
    void aWriteThatHasWaitedIsNotSentIfTheLeaseRanOutMeanwhile() {
        var first = holder(SHORT, 1);
        first.writeAnswer = 429;
        first.send();
        first.cutOff = true;

        assertThat(first.send().error()).contains("is not held");
        assertThat(first.writes).hasSize(1);
    }

    @Test
    void aReleaseHandsOverAtOnceAndEndsTheHoldersWrites() {
        var first = holder(LONG, 1);
        assertThat(first.send()).isInstanceOf(Reply.Ok.class);

        result(first.release());

        assertThat(result(new Contender(LONG, 2).acquired)).isEqualTo(2);
        assertThat(first.send())
                .isEqualTo(new Reply.Refused(429, "Lease fairlead-system/lock is not held: it was released"));
        assertThat(first.writes).hasSize(1);
    }

    @Test
    void aReleaseAfterAnUnansweredWriteLetsTheLeaseRunOut() {
        var first = holder(LONG, 1);
        first.writeAnswer = 504;
        assertThat(first.send()).isInstanceOf(Reply.Unknown.class);

        result(first.release());

        var second = new Contender(LONG, 1);
        patiently().untilAsserted(() -> assertThat(second.trouble()).contains("waiting for "));
    }

    @Test
    void aNewLeaderTakesAWorkerOnceItsPredecessorsWritesAreOver() {
        var oldLeader = holder(SHORT, 1);
        var old = oldLeader.onWorker(Duration.ofSeconds(10));
        result(old.acquired);
        patiently().until(() -> old.send() instanceof Reply.Ok);

        // The old leader goes on renewing the worker's Lease, which therefore never runs out.
        oldLeader.cutOff = true;
        patiently().until(() -> old.send().error().contains("the renewal of the manager's Lease is late"));
        var successor = new Contender(SHORT, 2).onWorker(Duration.ofSeconds(10));

        assertThat(result(successor.acquired)).isEqualTo(2);
        assertThat(Duration.ofNanos(successor.lastRenewal - old.writeTimes.get(old.writeTimes.size() - 1)))
                .isGreaterThan(old.lock.requestTimeout());
    }

    @Test
    void aLeaderNeverTakesAWorkerEarlyFromAnAgentOrFromItself() {
        var leader = holder(SHORT, 2);
        var agent = new Contender("worker", SHORT, 1, null);
        result(agent.acquired);

        var first = leader.onWorker(SHORT);
        patiently().until(() -> first.leaseRequests.size() >= 5);
        assertThat(first.acquired.isComplete()).isFalse();

        result(agent.release());
        result(first.acquired);
        var second = leader.onWorker(SHORT);
        patiently().until(() -> second.leaseRequests.size() >= 2);
        assertThat(second.acquired.isComplete()).isFalse();
    }

    @Test
    void aHolderThatCannotRenewStopsWritingBeforeAnyoneTakesOver() {
        var first = holder(SHORT, 1);
        first.cutOff = true;
        var second = new Contender(SHORT, 1);

        result(second.acquired);

        assertThat(Duration.ofNanos(second.lastRenewal - first.lastRenewal)).isGreaterThanOrEqualTo(SHORT);
        assertThat(first.send().error()).contains("is not held");
        assertThat(first.writes).isEmpty();

        first.cutOff = false;
        result(first.lock.lost());
        assertThat(first.trouble()).contains("it was taken over by ");
    }

    @Test
    void aLeaseThatWasFreeIsNeverFoundHeld() {
        assertThat(holder(LONG, 1).lock.foundHeld().isComplete()).isFalse();
    }

    @Test
    void aLeaseThatWasJustRenewedIsNotAbandoned() {
        holder(LONG, 1);
        var second = new Contender(LONG, 1);

        result(second.lock.foundHeld());

        assertThat(second.lock.isAbandoned()).isFalse();
    }

    @Test
    void aLeaseThatIsNoLongerRenewedIsAbandoned() {
        holder(SHORT, 1).cutOff = true;

        patiently().until(new Contender(SHORT, 1).lock::isAbandoned);
    }

    @Test
    void aLeaseThatIsDeletedUnderItsHolderMustStillRunOut() {
        var first = holder(SHORT, 1);
        var second = new Contender(SHORT, 1);
        result(second.lock.foundHeld());

        first.cutOff = true;
        leases.clear();

        result(second.acquired);
        assertThat(Duration.ofNanos(second.lastRenewal - first.lastRenewal)).isGreaterThanOrEqualTo(SHORT);
    }

    @Test
    void aLateRenewalPausesWritesAfterHalfTheLeaseUntilOneSucceeds() {
        var holder = holder(SHORT, 1);
        holder.cutOff = true;

        patiently().until(() -> System.nanoTime() - holder.lastRenewal > SHORT.toNanos() / 2);
        assertThat(holder.send().error()).contains("is not held");
        assertThat(holder.writes).isEmpty();

        holder.cutOff = false;
        patiently().until(() -> holder.send() instanceof Reply.Ok);
        assertThat(holder.lock.lost().isComplete()).isFalse();
    }

    @Test
    void aWriteCannotLandAfterTheLeaseHasRunOut() {
        var holder = holder(LONG, 1);

        holder.send();

        // A write may start five minutes after a renewal, and a successor waits ten.
        assertThat(holder.writes).containsExactly("DELETE /api/v1/namespaces/ml/pods/pod?timeout=240000ms");
    }

    @Test
    void anOlderEpochIsRefusedEvenAFreeLease() {
        result(holder(LONG, 5).release());

        var older = new Contender(LONG, 4);

        patiently().untilAsserted(() -> assertThat(older.trouble()).endsWith("a newer leader of the hub has used it"));
        assertThat(older.acquired.isComplete()).isFalse();
        assertThat(older.leaseRequests).containsOnly("GET");
    }

    private Contender holder(Duration duration, long epoch) {
        var holder = new Contender(duration, epoch);
        result(holder.acquired);
        return holder;
    }

    private static ConditionFactory patiently() {
        return await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(20));
    }

    /** A lock with its own connection to the shared Lease, so that it can be cut off alone. */
    private final class Contender {
        final List<String> leaseRequests = new CopyOnWriteArrayList<>();
        final List<String> writes = new CopyOnWriteArrayList<>();
        final LeaseLock lock;
        final Future<Long> acquired;
        volatile boolean cutOff;
        volatile int writeAnswer = 200;
        volatile long lastRenewal;
        final List<Long> writeTimes = new CopyOnWriteArrayList<>();

        private final String name;
        private final Context context = vertx.getOrCreateContext();

        Contender(Duration duration, long epoch) {
            this("lock", duration, epoch, null);
        }

        /** Takes the Lease of a worker, in the process of a leader of the hub. */
        Contender onWorker(Duration duration) {
            return new Contender("worker", duration, result(acquired), lock.fence());
        }

        Contender(String name, Duration duration, long epoch, LeaderFence under) {
            this.name = name;
            lock = new LeaseLock(
                    vertx,
                    serve(this::handle),
                    new ObjectKey("fairlead-system", name),
                    duration,
                    stored -> epoch,
                    under);
            acquired = onContext(lock::acquire);
            afterwards(this::release);
        }

        Reply send() {
            return result(onContext(() -> lock.send(WRITE)));
        }

        Future<Void> release() {
            return onContext(lock::release);
        }

        String trouble() {
            return lock.trouble().orElse("");
        }

        private <T> Future<T> onContext(Supplier<Future<T>> action) {
            return Future.future(
                    promise -> context.runOnContext(unused -> action.get().onComplete(promise)));
        }

        private void handle(Received request) {
            if (!request.line().contains("/leases")) {
                writes.add(request.line());
                writeTimes.add(System.nanoTime());
                request.request().response().putHeader("Retry-After", "2");
                request.answer(writeAnswer, "{}");
            } else if (cutOff) {
                request.answer(503, "{}");
            } else {
                leaseRequests.add(request.request().method().name());
                readOrWriteLease(name, request, () -> lastRenewal = System.nanoTime());
            }
        }
    }

    /** As on a real server, a write must name the stored version. */
    private synchronized void readOrWriteLease(String name, Received request, Runnable onWrite) {
        ObjectNode lease = leases.get(name);
        if (request.line().startsWith("GET")) {
            request.answer(lease == null ? 404 : 200, String.valueOf(lease));
            return;
        }
        ObjectNode body = (ObjectNode) Json.MAPPER.readTree(request.body());
        if (!Meta.of(body)
                .resourceVersion()
                .equals(lease == null ? "" : Meta.of(lease).resourceVersion())) {
            request.answer(409, "{}");
            return;
        }
        lease = lease == null ? body : Json.MAPPER.updateValue(lease, body);
        lease.withObject("/metadata").put("uid", "lease-uid").put("resourceVersion", Integer.toString(++version));
        leases.put(name, lease);
        onWrite.run();
        request.answer(200, lease.toString());
    }
}
