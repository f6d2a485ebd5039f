package fairlead.e2e.bench;

import fairlead.agent.io.Kube;
import fairlead.agent.io.Watch;
import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.e2e.host.Disk;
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
public final class Relay {
    static final String READY = "Relaying";

    private final Kube hub;
    private final List<Kube> workers;
    private final Set<ObjectKey> sent = ConcurrentHashMap.newKeySet();

    private Relay(Kube hub, List<Kube> workers) {
        this.hub = hub;
        this.workers = workers;
    }

    /** The arguments are kubeconfig files, the hub's first. */
    public static void main(String[] kubeconfigs) {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        List<Kube> clusters = Stream.of(kubeconfigs)
                .map(file -> Kube.connect(vertx, Config.fromKubeconfig(Disk.read(Path.of(file))))
                        .await())
                .toList();
        var relay = new Relay(clusters.get(0), clusters.subList(1, clusters.size()));
        relay.workers.forEach(worker -> watchJobs(worker, copy -> relay.mirror(worker, copy)));
        watchJobs(relay.hub, relay::dispatch);
        System.out.println(READY);
    }

    private static void watchJobs(Kube cluster, Consumer<ObjectNode> listener) {
        cluster.watch(Watch.Scope.all(Rig.JOB), change -> {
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
                    Rig.JOB.newObject(key).set("spec", job.path("spec").deepCopy());
            copy.withObject("/spec").remove("selector");
            copy.withObject("/spec/template/metadata").remove("labels");
            send(workers.get(sent.size() % workers.size()), Request.create(Rig.JOB, copy));
        }
    }

    private void mirror(Kube worker, ObjectNode copy) {
        if (Conditions.of(copy.path("status")).isTrue("Complete")) {
            Meta meta = Meta.of(copy);
            ObjectNode status = Json.object().set("status", copy.path("status"));
            send(hub, new Request(Request.Verb.PATCH_STATUS, Rig.JOB, meta.key(), status))
                    .onSuccess(stored -> send(worker, Request.delete(Rig.JOB, meta.key(), meta.uid())));
        }
    }

    private static Future<Reply> send(Kube cluster, Request request) {
        return cluster.send(request).onSuccess(reply -> {
            if (!(reply instanceof Reply.Ok)) {
                System.err.printf("Could not %s: %s%n", request, reply.error());
            }
        });
    }
}
