package fairlead.bench.dispatch;

import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.host.Disk;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A dispatcher with no queue, no placement and no care for faults: it creates the copy, mirrors its end, and deletes it. */
public final class BaselineMain {
    static final String READY = "Relaying";

    private final KubeClient hub;
    private final List<KubeClient> workers;
    private final Set<ObjectKey> sent = ConcurrentHashMap.newKeySet();

    private BaselineMain(KubeClient hub, List<KubeClient> workers) {
        this.hub = hub;
        this.workers = workers;
    }

    /** The arguments are kubeconfig files, the hub's first. */
    public static void main(String[] kubeconfigs) {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        List<KubeClient> clusters = Stream.of(kubeconfigs)
                .map(file -> KubeClient.connect(vertx, Config.fromKubeconfig(Disk.read(Path.of(file))))
                        .await())
                .toList();
        var relay = new BaselineMain(clusters.get(0), clusters.subList(1, clusters.size()));
        relay.workers.forEach(worker -> watchJobs(worker, copy -> relay.mirror(worker, copy)));
        watchJobs(relay.hub, relay::dispatch);
        System.out.println(READY);
    }

    private static void watchJobs(KubeClient cluster, Consumer<ObjectNode> listener) {
        cluster.watch(ApiPath.of(Testbed.JOB), change -> {
                    if (change instanceof Change.Stored stored) {
                        listener.accept(stored.object());
                    }
                })
                .listed()
                .await();
    }

    private void dispatch(ObjectNode job) {
        ObjectKey key = ObjectKey.of(job);
        if (sent.add(key)) {
            ObjectNode copy =
                    Testbed.JOB.newObject(key).set("spec", job.path("spec").deepCopy());
            copy.withObject("/spec").remove("selector");
            copy.withObject("/spec/template/metadata").remove("labels");
            send(workers.get(sent.size() % workers.size()), Request.create(Testbed.JOB, copy));
        }
    }

    private void mirror(KubeClient worker, ObjectNode copy) {
        if (Conditions.of(copy.path("status")).isTrue("Complete")) {
            Meta meta = Meta.of(copy);
            ObjectNode status = Json.object().set("status", copy.path("status"));
            send(hub, new Request(Request.Verb.PATCH_STATUS, Testbed.JOB, meta.key(), status))
                    .onSuccess(stored -> send(worker, Request.delete(Testbed.JOB, meta.key(), meta.uid())));
        }
    }

    private static Future<Reply> send(KubeClient cluster, Request request) {
        return cluster.send(request).onSuccess(reply -> {
            if (!(reply instanceof Reply.Ok)) {
                System.err.printf("Could not %s: %s%n", request, reply.error());
            }
        });
    }
}
