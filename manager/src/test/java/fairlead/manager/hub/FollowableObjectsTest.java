package fairlead.manager.hub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.HubObject;
import fairlead.api.protocol.Message;
import fairlead.api.review.FollowedObject;
import fairlead.api.review.Reference;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.runtime.kube.KubeClient;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the manager asks of a stub hub, when it is limited to one namespace. */
@Tag("medium")
class FollowableObjectsTest {
    private record Asked(String path, String labels, String accept) {}

    private final Vertx vertx = Vertx.vertx();
    private final List<Asked> asked = new CopyOnWriteArrayList<>();
    private final List<Event> events = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void itReadsOnlyThatNamespaceOnlyLabelledSecretsAndNoContentUntilAnAgentAsks() {
        var server = vertx.createHttpServer()
                .requestHandler(request -> {
                    asked.add(
                            new Asked(request.path(), request.getParam("labelSelector"), request.getHeader("Accept")));
                    if (request.getParam("watch") == null) {
                        request.response().end("{\"metadata\": {\"resourceVersion\": \"1\"}, \"items\": []}");
                    }
                })
                .listen(0, "127.0.0.1")
                .await();
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + server.actualPort());
        var objects = new FollowableObjects(KubeClient.connect(vertx, config).await(), List.of("ml"), events::add);

        Context context = vertx.getOrCreateContext();
        context.runOnContext(unused -> objects.start("hub"));
        await().until(() -> asked.size() == 4 && !events.isEmpty());
        assertThat(events).containsExactly(new Event.FollowablesListed("ml"));
        assertThat(asked).allMatch(each -> each.accept().contains("as=PartialObjectMetadata"));

        assertThat(fetch(objects, "hr")).isEqualTo(new HubObject.Unchanged());
        assertThat(fetch(objects, "ml")).isEqualTo(new HubObject.Absent());
        assertThat(asked.stream().map(each -> each.path() + " " + each.labels()).distinct())
                .containsExactlyInAnyOrder(
                        "/api/v1/namespaces/ml/configmaps fairlead.dev/follow-jobs!=false",
                        "/api/v1/namespaces/ml/secrets fairlead.dev/follow-jobs=true");

        asked.clear();
        context.runOnContext(unused -> objects.reconnect());
        await().until(() -> asked.stream().map(Asked::path).distinct().count() == 2);
        objects.stop();
    }

    private static HubObject fetch(FollowableObjects objects, String namespace) {
        var token = new FollowedObject(Reference.Kind.SECRET, new ObjectKey(namespace, "token"));
        var sent = objects.answer(new Effect.Fetch(1, new Message.Fetch(1, token, "")))
                .await();
        return ((Message.Fetched) sent.message()).answer();
    }
}
