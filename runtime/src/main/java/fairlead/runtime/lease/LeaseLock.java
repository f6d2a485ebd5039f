package fairlead.runtime.lease;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.limits.RuntimeLimits;
import fairlead.runtime.process.Program;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A Lease that fences writes. The holder starts a write only within half the lease duration after its last renewal,
 * and the server abandons that write within another 0.4 of the duration. A successor waits the whole duration, so no
 * write of its predecessor is then in flight, provided that a request reaches the server promptly or never. No clocks
 * are compared between machines.
 *
 * <p>fabric8's leader election gives no such bound: it can go on leading while a renewal is being retried.
 * Use from one Vert.x context.
 */
public final class LeaseLock {
    private static final String EPOCH = Names.PREFIX + "epoch";
    private static final DateTimeFormatter MICROS = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Vertx vertx;
    private final KubeClient kube;
    private final ObjectKey key;
    private final Duration duration;
    private final LongUnaryOperator epochAfter;
    private final String identity;
    private final LeaderFence fence = new LeaderFence();
    private final @Nullable LeaderFence hubFence;
    private final Promise<Long> acquired = Promise.promise();
    private final Promise<Void> lost = Promise.promise();
    private final Promise<Void> foundHeld = Promise.promise();
    private final Set<Future<Reply>> writes = new HashSet<>();

    /** The Lease as last written, while it is certain that nobody has written since. */
    private @Nullable Meta held;

    private volatile long validUntil = System.nanoTime();
    private long writeMayLandUntil = System.nanoTime();
    private long epoch;
    private String observedVersion = "";
    private long observedAt;
    private String holder = "";
    private Duration holderDuration = Duration.ZERO;
    private volatile String whyNotHeld = "it has not been read yet";
    private Future<?> pendingRenewal = Future.succeededFuture();
    private boolean heldByAnother;
    private boolean stopped;

    /**
     * @param epochAfter gives this holder's epoch from the stored epoch; a lower epoch never acquires the Lease
     * @param hubFence the fence of the hub's leader, if the leader is taking a worker's Lease
     */
    public LeaseLock(
            Vertx vertx,
            KubeClient kube,
            ObjectKey key,
            Duration duration,
            LongUnaryOperator epochAfter,
            @Nullable LeaderFence hubFence) {
        this.hubFence = hubFence;
        this.identity = Program.newInstanceName() + (hubFence == null ? "" : hubFence.identitySuffix());
        this.vertx = vertx;
        this.kube = kube;
        this.key = key;
        this.duration = duration;
        this.epochAfter = epochAfter;
    }

    public LeaderFence fence() {
        return fence;
    }

    /** Completes with the holder's epoch. */
    public Future<Long> acquire() {
        loop();
        return acquired.future();
    }

    /** Completes if someone else takes the Lease over. Whatever the holder has cached is then stale. */
    public Future<Void> lost() {
        return lost.future();
    }

    /** Why no write can be made right now. Safe to call from any thread. */
    public Optional<String> trouble() {
        return System.nanoTime() - validUntil < 0
                ? Optional.empty()
                : Optional.of("Lease %s is not held: %s".formatted(key, whyNotHeld));
    }

    /** Completes when the Lease is first found in another's hands, before it is acquired. Never, if it is free. */
    public Future<Void> foundHeld() {
        return foundHeld.future();
    }

    /** Whether another holder has missed two renewals of the Lease, and so has probably died. */
    public boolean isAbandoned() {
        return heldByAnother && System.nanoTime() - observedAt > holderDuration.toNanos() / 3;
    }

    public Duration requestTimeout() {
        return requestTimeout(duration);
    }

    private static Duration requestTimeout(Duration lease) {
        return lease.multipliedBy(2).dividedBy(5);
    }

    /**
     * Sends a request if the Lease allows it. Otherwise the reply is a 429: nothing changed, try again. While the server
     * has asked for a pause the request waits, and the Lease is checked after the pause.
     */
    public Future<Reply> send(Request request) {
        long pause = kube.pauseAsked().toMillis();
        // With jitter, so that the waiting requests do not arrive as one burst.
        return pause > 0 && !stopped
                ? vertx.timer(pause + ThreadLocalRandom.current().nextLong(1, 2 + pause / 2))
                        .compose(over -> sendNow(request))
                : sendNow(request);
    }

    private Future<Reply> sendNow(Request request) {
        Optional<String> trouble = trouble();
        if (trouble.isPresent()) {
            return Future.succeededFuture(new Reply.Refused(429, trouble.get()));
        }
        if (hubFence != null && request.writes() && !hubFence.allowsWrites()) {
            return Future.succeededFuture(new Reply.Refused(429, "the renewal of the manager's Lease is late"));
        }
        Future<Reply> sent = kube.send(request, requestTimeout());
        if (!request.writes()) {
            return sent;
        }
        Future<Reply> noted = sent.map(reply -> {
            if (reply instanceof Reply.Unknown) {
                writeMayLandUntil = System.nanoTime() + requestTimeout().toNanos();
            }
            return reply;
        });
        writes.add(noted);
        return noted.onComplete(done -> writes.remove(noted));
    }

    /** Hands the Lease over at once if every write has been answered, and otherwise lets it run out. */
    public Future<Void> release() {
        stop("it was released");
        List<Future<?>> pending = new ArrayList<>(writes);
        pending.add(pendingRenewal);
        return Future.join(pending).transform(settled -> {
            Meta lastWritten = held;
            held = null;
            if (lastWritten == null || System.nanoTime() - writeMayLandUntil < 0) {
                return Future.succeededFuture();
            }
            ObjectNode patch = Json.object();
            patch.putObject("spec").putNull("holderIdentity");
            return kube.send(Request.patch(ResourceType.LEASE, lastWritten, patch), requestTimeout())
                    .mapEmpty();
        });
    }

    private void stop(String why) {
        stopped = true;
        fence.end();
        validUntil = System.nanoTime();
        whyNotHeld = why;
    }

    private void loop() {
        if (stopped) {
            return;
        }
        pendingRenewal = held != null ? write(held, epochAfter.applyAsLong(epoch)) : read();
        pendingRenewal.onComplete(done -> vertx.setTimer(
                (held != null ? duration.dividedBy(6) : RuntimeLimits.LEASE_POLL).toMillis(), id -> loop()));
    }

    private Future<?> read() {
        return kube.send(Request.get(ResourceType.LEASE, key), requestTimeout()).compose(reply -> {
            if (!(reply instanceof Reply.Ok) && !reply.isNotFound()) {
                whyNotHeld = reply.error();
                return Future.succeededFuture();
            }
            JsonNode lease = reply instanceof Reply.Ok ok ? ok.body() : Json.object();
            return stopped ? Future.succeededFuture() : contend(lease);
        });
    }

    private Future<Void> contend(JsonNode lease) {
        Meta meta = Meta.of(lease);
        String stated = Json.text(lease.at("/spec/holderIdentity"));
        if (acquired.future().isComplete() && !stated.equals(identity)) {
            stop("it was taken over by " + (stated.isEmpty() ? "someone else" : stated));
            lost.complete();
            return Future.succeededFuture();
        }
        if (!meta.resourceVersion().equals(observedVersion)) {
            observedVersion = meta.resourceVersion();
            observedAt = System.nanoTime();
        }
        // Deleting a Lease does not tell its holder, so it counts as held until it would have run out.
        if (!meta.uid().isEmpty()) {
            holder = stated;
            holderDuration =
                    Duration.ofSeconds(lease.at("/spec/leaseDurationSeconds").asLong(duration.toSeconds()));
        }
        String annotated = meta.annotations().getOrDefault(EPOCH, "");
        long stored = annotated.matches("[0-9]{1,18}") ? Long.parseLong(annotated) : 0;
        long next = epochAfter.applyAsLong(stored);
        boolean expired = System.nanoTime() - observedAt > holderDuration.toNanos()
                || (hubFence != null
                        && holder.endsWith(hubFence.identitySuffix())
                        && stored < next
                        && hubFence.predecessorWritesAreOver(requestTimeout(holderDuration)));
        heldByAnother = !holder.isEmpty() && !holder.equals(identity);
        if (next < stored) {
            whyNotHeld = "a newer leader of the hub has used it";
        } else if (heldByAnother && !expired) {
            whyNotHeld = "waiting for " + holder + " to let go";
            foundHeld.tryComplete();
        } else {
            if (!holder.equals(identity)) {
                // A holder that released the Lease had stopped writing before the release.
                fence.recordPredecessor(observedAt, heldByAnother ? holderDuration : Duration.ZERO);
            }
            return write(meta.uid().isEmpty() ? null : meta, next);
        }
        return Future.succeededFuture();
    }

    private Future<Void> write(@Nullable Meta seen, long nextEpoch) {
        ObjectNode lease = ResourceType.LEASE.newObject(key);
        lease.withObject("/metadata/annotations").put(EPOCH, Long.toString(nextEpoch));
        lease.putObject("spec")
                .put("holderIdentity", identity)
                .put("leaseDurationSeconds", duration.plusMillis(999).toSeconds())
                .put("renewTime", MICROS.format(Instant.now()));
        Request request = seen == null
                ? Request.create(ResourceType.LEASE, lease)
                : Request.patch(ResourceType.LEASE, seen, lease);
        long sentAt = System.nanoTime();
        return kube.send(request, requestTimeout()).compose(reply -> {
            held = reply instanceof Reply.Ok ok ? Meta.of(ok.body()) : null;
            if (stopped) {
                return Future.succeededFuture();
            }
            if (held == null) {
                whyNotHeld = reply.error();
                return seen == null && reply.isNotFound() ? createNamespace() : Future.succeededFuture();
            }
            epoch = nextEpoch;
            fence.renewed(held.uid(), sentAt, duration);
            validUntil = sentAt + duration.toNanos() / 2;
            whyNotHeld = "its renewal is late";
            acquired.tryComplete(nextEpoch);
            return Future.succeededFuture();
        });
    }

    /** Creates the Lease's namespace, so that a new worker needs nothing but an administrator's kubeconfig. */
    private Future<Void> createNamespace() {
        ObjectNode namespace = ResourceType.NAMESPACE.newObject(ObjectKey.cluster(key.namespace()));
        return kube.send(Request.create(ResourceType.NAMESPACE, namespace)).mapEmpty();
    }
}
