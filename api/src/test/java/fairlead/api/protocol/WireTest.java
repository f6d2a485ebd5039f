package fairlead.api.protocol;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.devices.ClaimTemplate;
import fairlead.api.devices.DeviceModel;
import fairlead.api.devices.DeviceTraits;
import fairlead.api.inspect.PodRequest;
import fairlead.api.inspect.Route;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.ObjectKey;
import fairlead.api.logs.LogFocus;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.nodes.PodShape;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.resources.Resources;
import fairlead.api.review.FollowedObject;
import fairlead.api.review.PodChanges;
import fairlead.api.review.Reference;
import fairlead.api.review.Review;
import fairlead.api.review.ReviewRequest;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class WireTest {
    private static final Attempt ATTEMPT = new Attempt("workload-uid", 2);
    private static final Problem WHY = new Problem("Reason", "Some words.");
    private static final NodeInfo NODE = new NodeInfo(
            "n1",
            Map.of("arch", "arm64"),
            List.of(new NodeTaint("gpu", "", "NoSchedule")),
            new Resources(Map.of("cpu", 4000L, "memory", Long.MAX_VALUE)),
            new Resources(Map.of("cpu", 500L)),
            List.of(),
            List.of());
    private static final AttemptReport REPORT = new AttemptReport(
            ATTEMPT,
            new ObjectKey("ml", "train"),
            Phase.RUNNING,
            yaml("{active: 1}"),
            Map.of("main", 3),
            Map.of("n1", new Resources(Map.of("cpu", 3500L))),
            true,
            false,
            "a note",
            null);

    private static final ObjectNode TEMPLATE = yaml("""
            metadata: {labels: {app: a}}
            spec:
              tolerations: [{key: gpu, operator: Exists}]
              affinity:
                nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
                podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: a}}}]}
              topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, labelSelector: {matchLabels: {app: a}}}]
              containers: [{ports: [{hostPort: 80}], envFrom: [{secretRef: {name: token}}]}]
            """);
    private static final InterPodRules RULES = InterPodRules.parse("ml", TEMPLATE)
            .withExclusive(new InterPodRules.Exclusive("rack", 2))
            .preemptingBelow(-1);
    private static final PodShape SHAPE = PodShape.parse(TEMPLATE.path("spec"));
    private static final ReviewRequest.Pod POD =
            new ReviewRequest.Pod("main", TEMPLATE, Reference.neededBy(TEMPLATE.path("spec")), RULES.affinities());
    private static final PodChanges CHANGES = new PodChanges(
            SHAPE,
            SHAPE.withVolumes(List.of(SHAPE.affinity())),
            RULES,
            Map.of("resourcequota:ml:q", NODE.free()),
            NODE.free());

    private static final FollowedObject TOKEN = new FollowedObject(Reference.Kind.SECRET, new ObjectKey("ml", "token"));

    static List<Message> messages() {
        return List.of(
                new Message.Hello(1, "agent-1", "cluster-uid", "v1.34.3", "0.1.0"),
                new Message.Welcome("hub-1", Long.MAX_VALUE, true),
                new Message.Kinds(List.of(KindDescription.read(yaml("{apiVersion: a.io/v1, kind: A, plural: as}")))),
                new Message.Goodbye(WHY),
                new Message.Inventory(
                        KindSupport.serving(List.of("batch/job")), List.of(NODE), List.of(REPORT), List.of("ml")),
                new Message.Namespaces(List.of("default", "ml")),
                new Message.Delta(List.of(NODE), List.of("n2"), List.of(REPORT)),
                new Message.Trouble(WHY),
                new Message.OpenReview(
                        "id",
                        new ReviewRequest(
                                "ml",
                                "batch/job",
                                List.of(POD),
                                yaml("{kind: Job}"),
                                List.of(TOKEN),
                                Map.of("gpu", new ClaimTemplate(yaml("{spec: {devices: {}}}"), true, false)))),
                new Message.CloseReview("id"),
                new Message.DeviceModels(List.of(new DeviceModel(
                        new DeviceTraits("gpu.example.com", Map.of("gpu.example.com/index", "int:0"), Map.of()),
                        List.of("mig"),
                        Map.of("memory", 5L)))),
                new Message.Reviewed(
                        "id", new Review(Map.of("main", CHANGES), new Review.Objection("lacks all", true))),
                new Message.Notices(List.of("get secrets"), List.of("ml"), List.of()),
                new Message.Assign(
                        ATTEMPT, yaml("{kind: Job, spec: {emptyDir: {}, big: 9007199254740993}}"), Progress.NONE),
                new Message.Remove(ATTEMPT, "ml", true, new Progress(3, 1, "0-2", "5"), List.of("a/hub/uid")),
                new Message.Amend(ATTEMPT, yaml("spec: {serveConfigV2: apps}")),
                new Message.Release(ATTEMPT),
                new Message.LogOpen(
                        7, ATTEMPT, "ml", new LogQuery(Map.of("follow", "true")), new LogFocus("main", true, "p"), 64),
                new Message.LogCredit(7, Long.MAX_VALUE),
                new Message.LogFinish(7),
                new Message.LogCancel(7),
                new Message.LogPart(7, new LogFrame("pod/p/c", "/wAK", "a note", WHY)),
                new Message.WantedNamespaces(List.of("ml")),
                new Message.Fetch(7, TOKEN, "uid/1"),
                new Message.Fetched(7, new HubObject.Content("uid/2", yaml("{data: {a: Yg==}, type: Opaque}"))),
                new Message.Outdated(TOKEN),
                new Message.TunnelOpen(
                        7,
                        ATTEMPT,
                        "ml",
                        "worker1",
                        "ada",
                        LogFocus.NONE,
                        new PodRequest(Route.EXEC, "p", "c", List.of("ls", ""), true, true, 0)),
                new Message.TunnelOpened(7),
                new Message.TunnelFrame(7, "/wAK"),
                new Message.TunnelAck(7, 64),
                new Message.TunnelClose(7, WHY),
                new Message.Heartbeat(),
                new Message.Unknown());
    }

    @Test
    void aSecretsContentIsInNoMessagesText() {
        var content = new HubObject.Content(
                "uid/2", yaml("{data: {a: c2VjcmV0}, metadata: {annotations: {copy: c2VjcmV0}}}"));

        assertThat(new Message.Fetched(7, content).toString()).doesNotContain("c2VjcmV0");
        assertThat(content.fields()).isEqualTo(yaml("{data: {a: c2VjcmV0}}"));
    }

    @Test
    void theSamplesCoverEveryMessage() {
        assertThat(messages())
                .<Class<?>>extracting(Object::getClass)
                .containsExactlyInAnyOrder(Message.class.getPermittedSubclasses());
    }

    @ParameterizedTest
    @MethodSource("messages")
    void aMessageArrivesAsItWasSent(Message message) {
        assertThat(Wire.decode(Wire.encode(message))).isEqualTo(message);
    }

    /** Managers and agents are upgraded apart, so renaming a record or a component would break a running fleet. */
    @Test
    void theSpellingOfVersionOneIsFixed() {
        assertThat(Json.MAPPER.readTree(Wire.encode(new Message.Delta(List.of(NODE), List.of("n2"), List.of(REPORT)))))
                .isEqualTo(yaml("""
                type: Delta
                nodes:
                  - name: n1
                    labels: {arch: arm64}
                    taints: [{key: gpu, value: "", effect: NoSchedule}]
                    allocatable: {cpu: 4000, memory: 9223372036854775807}
                    free: {cpu: 500}
                removedNodes: [n2]
                attempts:
                  - attempt: {workloadUid: workload-uid, number: 2}
                    job: {namespace: ml, name: train}
                    phase: RUNNING
                    status: {active: 1}
                    unbound: {main: 3}
                    bound: {n1: {cpu: 3500}}
                    stalled: true
                    lacking: false
                    note: a note
                """));
    }

    @Test
    void aSelectorWithoutAKeyIsRefusedBeforeItReachesTheScheduler() {
        var delta = yaml(
                "{type: Delta, nodes: [{name: n, allocatable: {}, free: {}, residents: [{namespace: x, aversions: [{selector: [{}]}]}]}]}");

        assertThatThrownBy(() -> Wire.decode(delta.toString())).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void fieldsOfALaterReleaseAreIgnored() {
        var later = yaml(
                "{type: Remove, grace: 5, attempt: {workloadUid: workload-uid, number: 2, zone: a}, namespace: ml, keepResult: true}");

        assertThat(Wire.decode(later.toString())).isEqualTo(new Message.Remove(ATTEMPT, "ml", true, null));
    }

    @Test
    void messagesOfALaterReleaseAreIgnored() {
        assertThat(Wire.decode(yaml("{type: LogChunk, lines: [a, b]}").toString()))
                .isEqualTo(new Message.Unknown());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "hello",
                "42",
                "[]",
                "{'type':'Heartbeat'",
                "{'type':'Heartbeat'} {}",
                "{'type':'Assign'}",
                "{'type':'Welcome','origin':'hub-1','epoch':'soon'}",
                "{'type':'Delta','nodes':7}"
            })
    void malformedTextIsRefused(String text) {
        assertThatThrownBy(() -> Wire.decode(text.replace('\'', '"')))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("The peer sent ");
    }

    /** One thread decides for the whole fleet, and a null that reached it would stop it. */
    @ParameterizedTest
    @MethodSource("messages")
    void aNullAnywhereIsRefusedOrGivenADefault(Message message) throws ReflectiveOperationException {
        JsonNode whole = Json.MAPPER.readTree(Wire.encode(message));
        List<String> leaks = new ArrayList<>();
        for (JsonPointer path : pathsIn(whole, JsonPointer.empty())) {
            JsonNode holed = whole.deepCopy();
            if (holed.at(path.head()) instanceof ArrayNode list) {
                list.setNull(path.last().getMatchingIndex());
            } else {
                ((ObjectNode) holed.at(path.head())).putNull(path.last().getMatchingProperty());
            }
            if (holdsNull(decodeOrDrop(holed))) {
                leaks.add(path.toString());
            }
        }

        assertThat(leaks).isEmpty();
    }

    private static Message decodeOrDrop(JsonNode message) {
        try {
            return Wire.decode(message.toString());
        } catch (InvalidInputException refused) {
            return new Message.Unknown();
        }
    }

    private static List<JsonPointer> pathsIn(JsonNode node, JsonPointer here) {
        Stream<JsonPointer> steps = node.isArray()
                ? IntStream.range(0, node.size()).mapToObj(JsonPointer.empty()::appendIndex)
                : node.propertyNames().stream().map(JsonPointer.empty()::appendProperty);
        return steps.flatMap(step ->
                        Stream.concat(Stream.of(here.append(step)), pathsIn(node.at(step), here.append(step)).stream()))
                .toList();
    }

    private static boolean holdsNull(Object value) throws ReflectiveOperationException {
        List<Object> parts = new ArrayList<>();
        if (value instanceof Collection<?> items) {
            parts.addAll(items);
        } else if (value instanceof Map<?, ?> map) {
            parts.addAll(map.values());
        } else if (value instanceof Record) {
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                Object part = component.getAccessor().invoke(value);
                // Where null is declared, NullAway makes every reader expect it.
                if (part != null || !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                    parts.add(part);
                }
            }
        }
        for (Object part : parts) {
            if (part == null || holdsNull(part)) {
                return true;
            }
        }
        return false;
    }
}
