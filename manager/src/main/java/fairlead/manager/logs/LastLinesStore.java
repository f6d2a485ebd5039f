package fairlead.manager.logs;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Secrets that hold {@link LastLines}. An owner reference cannot cross namespaces, so it is this that deletes
 * each after its Workload. Use from one Vert.x context.
 */
final class LastLinesStore {
    static final int MAX_SECRETS = 2_000;

    private static final Logger LOG = LoggerFactory.getLogger(LastLinesStore.class);
    private static final int DELETES_AT_ONCE = 16;

    private final Function<Request, Future<Reply>> hub;
    private final String namespace;
    private final Map<ObjectKey, Meta> secrets = new HashMap<>();
    private boolean sweeping;
    private String lastError = "";

    LastLinesStore(Function<Request, Future<Reply>> hub, String namespace) {
        this.hub = hub;
        this.namespace = namespace;
    }

    void observe(Change change) {
        if (change instanceof Change.Stored stored && isOwn(Meta.of(stored.object()))) {
            secrets.put(change.key(), Meta.of(stored.object()));
        } else {
            secrets.remove(change.key());
        }
    }

    boolean has(LogLocation job) {
        return secrets.containsKey(LastLines.key(namespace, job.uid()));
    }

    /** Returns whether trying again is of no use. */
    Future<Boolean> store(LogLocation job, LastLines lines) {
        return hub.apply(Request.create(ResourceType.SECRET, lines.toSecret(namespace, job)))
                .map(reply -> {
                    if (reply instanceof Reply.Ok || reply.isConflict()) {
                        return true;
                    }
                    // Not the hub's own words, in which an admission webhook may quote the Secret.
                    LOG.warn(
                            "Cannot keep the last log lines of {}: the hub {} a Secret in {}.",
                            job.key(),
                            reply instanceof Reply.Refused no ? "gave status " + no.code() + " for" : "did not take",
                            namespace);
                    return reply instanceof Reply.Refused refused && refused.code() != 429;
                });
    }

    /** Fails if the hub does not say. */
    Future<Optional<LastLines>> find(LogLocation job) {
        return hub.apply(Request.get(ResourceType.SECRET, LastLines.key(namespace, job.uid())))
                .compose(reply -> {
                    if (reply instanceof Reply.Ok ok) {
                        return Future.succeededFuture(Optional.of(LastLines.parse(ok.body())));
                    }
                    return reply.isNotFound()
                            ? Future.succeededFuture(Optional.empty())
                            : Future.failedFuture(reply.error());
                });
    }

    /** Call only while every Workload is known. */
    void sweep(Predicate<String> workloadExists) {
        if (sweeping) {
            return;
        }
        sweeping = true;
        Future.join(surplus(List.copyOf(secrets.values()), workloadExists, MAX_SECRETS).stream()
                        .limit(DELETES_AT_ONCE)
                        .map(this::delete)
                        .toList())
                .onComplete(done -> sweeping = false);
    }

    /** Those whose Workload is gone; then, past the limit, the oldest of the tenant that has most. */
    static List<Meta> surplus(List<Meta> secrets, Predicate<String> workloadExists, int limit) {
        List<Meta> surplus = new ArrayList<>();
        Map<String, Deque<Meta>> byTenant = new TreeMap<>();
        secrets.stream().sorted(Comparator.comparing(Meta::created)).forEach(secret -> {
            if (workloadExists.test(workloadUid(secret))) {
                byTenant.computeIfAbsent(secret.labels().getOrDefault(LastLines.LABEL, ""), first -> new ArrayDeque<>())
                        .add(secret);
            } else {
                surplus.add(secret);
            }
        });
        while (secrets.size() - surplus.size() > limit) {
            surplus.add(Collections.max(byTenant.values(), Comparator.comparingInt(Deque::size))
                    .remove());
        }
        return surplus;
    }

    private Future<Reply> delete(Meta secret) {
        return hub.apply(Request.delete(ResourceType.SECRET, secret.key(), secret.uid()))
                .onSuccess(reply -> {
                    if (reply instanceof Reply.Ok || reply.isNotFound()) {
                        secrets.remove(secret.key());
                    } else if (lastError.isEmpty()) {
                        LOG.warn("Cannot delete Secret {}, will retry: {}", secret.key(), reply.error());
                    }
                    lastError = reply.isNotFound() ? "" : reply.error();
                });
    }

    /** Its neighbours are kubeconfigs and the CA, so a label alone is not enough. */
    private boolean isOwn(Meta secret) {
        return secret.key().equals(LastLines.key(namespace, workloadUid(secret)));
    }

    private static String workloadUid(Meta secret) {
        return secret.labels().getOrDefault(Names.WORKLOAD_UID_LABEL, "");
    }
}
