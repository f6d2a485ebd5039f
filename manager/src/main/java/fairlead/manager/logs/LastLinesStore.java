package fairlead.manager.logs;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workers.FairTrim;
import fairlead.manager.limits.Thresholds;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Secrets that hold {@link LastLines}. An owner reference cannot cross namespaces, so this class deletes each
 * Secret after its Workload. Use from one Vert.x context.
 */
final class LastLinesStore {
    private static final Logger LOG = LoggerFactory.getLogger(LastLinesStore.class);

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

    /** Returns whether the outcome is final, so that trying again is of no use. */
    Future<Boolean> save(LogLocation job, LastLines lines) {
        Request create = Request.create(ResourceType.SECRET, lines.toSecret(namespace, job));
        return hub.apply(create).map(reply -> {
            if (reply instanceof Reply.Ok || reply.isConflict()) {
                return true;
            }
            // The hub's message is left out, since an admission webhook may quote the Secret in it.
            String did = reply instanceof Reply.Refused no ? "gave status " + no.code() + " for" : "did not take";
            LOG.warn("Cannot keep the last log lines of {}: the hub {} a Secret in {}.", job.key(), did, namespace);
            return reply instanceof Reply.Refused refused && refused.code() != 429;
        });
    }

    /** Fails if the hub gives no clear answer. */
    Future<Optional<LastLines>> find(LogLocation job) {
        Request get = Request.get(ResourceType.SECRET, LastLines.key(namespace, job.uid()));
        return hub.apply(get).compose(reply -> {
            if (reply instanceof Reply.Ok ok) {
                return Future.succeededFuture(Optional.of(LastLines.parse(ok.body())));
            }
            return reply.isNotFound() ? Future.succeededFuture(Optional.empty()) : Future.failedFuture(reply.error());
        });
    }

    /** Deletes a batch of surplus Secrets, unless the last batch is still under way. */
    void sweep(Predicate<String> workloadExists) {
        if (sweeping) {
            return;
        }
        sweeping = true;
        Future.join(surplus(List.copyOf(secrets.values()), workloadExists, Thresholds.MAX_LAST_LINES_SECRETS).stream()
                        .limit(Thresholds.MAX_LAST_LINES_DELETES)
                        .map(this::delete)
                        .toList())
                .onComplete(done -> sweeping = false);
    }

    /** The Secrets whose Workload is gone and then, past the limit, the oldest Secrets of the tenant that has most. */
    static List<Meta> surplus(List<Meta> secrets, Predicate<String> workloadExists, int limit) {
        Map<Boolean, List<Meta>> owned =
                secrets.stream().collect(Collectors.partitioningBy(secret -> workloadExists.test(workloadUid(secret))));
        List<Meta> surplus = new ArrayList<>(owned.getOrDefault(false, List.of()));
        Function<Meta, String> tenant = secret -> secret.labels().getOrDefault(LastLines.LABEL, "");
        surplus.addAll(FairTrim.surplus(owned.getOrDefault(true, List.of()), limit, tenant, Meta::created));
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

    /** The same namespace holds the kubeconfigs and the CA, so a label alone never gets a Secret deleted. */
    private boolean isOwn(Meta secret) {
        return secret.key().equals(LastLines.key(namespace, workloadUid(secret)));
    }

    private static String workloadUid(Meta secret) {
        return secret.labels().getOrDefault(Names.WORKLOAD_UID_LABEL, "");
    }
}
