package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.AccessReview;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** An API server in memory. Stored objects are never changed in place, so they can be shared. */
public final class ApiServer {
    static final String FOREGROUND = "foregroundDeletion";
    static final String ORPHAN = "orphan";

    /** Admission control: answers a create or an update with the object to store, or with a refusal. */
    public interface Admission {
        Reply review(Actor actor, ResourceType type, JsonNode before, ObjectNode after);
    }

    /** The least history that etcd keeps: every five minutes, it is compacted to its revision of five minutes before. */
    private static final Duration HISTORY = Duration.ofMinutes(5);

    private record Revision(Instant at, Commit commit) {}

    private final String name;
    private final Timeline time;
    private final Duration skew;
    private final Admission admission;
    private final Map<ResourceType, SortedMap<ObjectKey, ObjectNode>> store = new HashMap<>();
    /** The objects of each type as an immutable list, so that a caller may write while it iterates. */
    private final Map<ResourceType, List<ObjectNode>> snapshots = new HashMap<>();

    private final List<Consumer<Commit>> listeners = new ArrayList<>();
    private final Map<ResourceType, List<Consumer<Commit>>> watches = new HashMap<>();
    private final List<Request> fromFairlead = new ArrayList<>();
    /** The revision with resourceVersion n is at index n - 1. */
    private final List<Revision> revisions = new ArrayList<>();

    /** {@code skew} is how far the cluster's clock is from the hub's. */
    public ApiServer(String name, Timeline time, Duration skew, Admission admission) {
        this.skew = skew;
        this.name = name;
        this.time = time;
        this.admission = admission;
    }

    public String name() {
        return name;
    }

    public Instant now() {
        return time.now().plus(skew);
    }

    /** The listener is called within the write, so it must not write itself. */
    public void onCommit(Consumer<Commit> listener) {
        listeners.add(listener);
    }

    /** As {@link #onCommit(Consumer)}, for the objects of one type. */
    public void onCommit(ResourceType type, Consumer<Commit> listener) {
        watches.computeIfAbsent(type, first -> new ArrayList<>()).add(listener);
    }

    /** Every request of Fairlead's that arrived, whether or not it changed anything. */
    public List<Request> fromFairlead() {
        return fromFairlead;
    }

    public Stream<ObjectNode> all(ResourceType type) {
        return snapshots
                .computeIfAbsent(type, stale -> List.copyOf(objectsOf(type).values()))
                .stream();
    }

    public Optional<ObjectNode> find(ResourceType type, String uid) {
        return objectsOf(type).values().stream()
                .filter(object -> Kube.uid(object).equals(uid))
                .findFirst();
    }

    public Reply create(Actor actor, ResourceType type, ObjectNode object) {
        return serve(actor, Request.create(type, object));
    }

    public Reply patch(Actor actor, ResourceType type, JsonNode object, ObjectNode patch) {
        Request.Verb verb = patch.has("status") ? Request.Verb.PATCH_STATUS : Request.Verb.PATCH;
        return serve(actor, new Request(verb, type, ObjectKey.of(object), patch));
    }

    public Reply delete(Actor actor, ResourceType type, JsonNode object, String propagation) {
        ObjectNode options = Json.object().put("propagationPolicy", propagation);
        options.putObject("preconditions").put("uid", Kube.uid(object));
        return serve(actor, new Request(Request.Verb.DELETE, type, ObjectKey.of(object), options));
    }

    public Reply serve(Actor actor, Request request) {
        if (request.type().equals(AccessReview.TYPE)) {
            return new Reply.Ok(Kube.json("{'status': {'allowed': true}}"));
        }
        if (actor.isFairlead()) {
            fromFairlead.add(request);
        }
        ObjectNode stored = objectsOf(request.type()).get(request.key());
        return switch (request.verb()) {
            case LIST -> list(request);
            case CREATE -> insert(actor, request);
            case GET, GET_METADATA -> stored == null ? notFound() : new Reply.Ok(stored);
            case UPDATE -> stored == null ? notFound() : replace(actor, request, stored);
            case PATCH, PATCH_STATUS -> stored == null ? notFound() : update(actor, request, stored);
            case DELETE -> stored == null ? notFound() : remove(actor, request, stored);
        };
    }

    private Reply list(Request request) {
        SortedMap<ObjectKey, ObjectNode> objects = new TreeMap<>(objectsOf(request.type()));
        if (request.parameters().getOrDefault("resourceVersionMatch", "").equals("Exact")) {
            List<Revision> later =
                    revisions.subList(Integer.parseInt(request.parameters().get("resourceVersion")), revisions.size());
            if (!later.isEmpty() && later.get(0).at().plus(HISTORY).isBefore(time.now())) {
                return new Reply.Refused(410, "the resourceVersion is too old");
            }
            undo(later, request.type(), objects);
        }
        String selector = request.parameters().getOrDefault("fieldSelector", "");
        Map<String, String> labels = Json.strings(request.body());
        ObjectNode list = Json.object();
        objects.values().stream()
                .filter(object ->
                        ObjectKey.of(object).namespace().equals(request.key().namespace()))
                .filter(object -> matches(selector, field -> Json.text(object.at("/" + field.replace('.', '/')))))
                .filter(object -> matches(
                        request.parameters().getOrDefault("labelSelector", ""), label -> Kube.label(object, label)))
                .filter(object -> labels.entrySet().stream()
                        .allMatch(label -> Kube.label(object, label.getKey()).equals(label.getValue())))
                .forEach(list.putArray("items")::add);
        return new Reply.Ok(list);
    }

    /** Takes terms with = and !=. */
    public static boolean matches(String selector, UnaryOperator<String> valueOf) {
        return Text.items(selector).stream().allMatch(term -> {
            String[] sides = term.split("!?=", 2);
            return valueOf.apply(sides[0]).equals(sides[1]) != term.contains("!=");
        });
    }

    private Reply replace(Actor actor, Request request, ObjectNode stored) {
        if (!meetsPreconditions(request.body().path("metadata"), stored)) {
            return conflict();
        }
        ObjectNode next = editable(request.body());
        return commit(
                actor,
                request.type(),
                stored,
                next.set("metadata", shallowCopy(stored.path("metadata")).setAll(shallowCopy(next.path("metadata")))));
    }

    private static void undo(List<Revision> later, ResourceType type, Map<ObjectKey, ObjectNode> objects) {
        for (int i = later.size() - 1; i >= 0; i--) {
            Commit commit = later.get(i).commit();
            if (commit.type().equals(type)) {
                objects.compute(
                        ObjectKey.of(commit.after()),
                        (key, after) -> commit.isCreate() ? null : (ObjectNode) commit.before());
            }
        }
    }

    private Reply insert(Actor actor, Request request) {
        // Admission comes first, so a refusal does not prove that the object is not there.
        Reply review = admission.review(actor, request.type(), MissingNode.getInstance(), request.body());
        if (!(review instanceof Reply.Ok admitted)) {
            return review;
        }
        if (objectsOf(request.type()).containsKey(request.key())) {
            return new Reply.Refused(409, "already exists");
        }
        ObjectNode object = admitted.body().deepCopy();
        object.remove("status");
        object.withObjectProperty("metadata")
                .put("uid", name + "-uid-" + (revisions.size() + 1))
                .put("generation", 1)
                .put("creationTimestamp", Conditions.timestamp(now()));
        if (request.isDryRun()) {
            return new Reply.Ok(object);
        }
        if (request.type().equals(Kube.JOB)) {
            if (object.path("spec").has("selector")) {
                return new Reply.Refused(422, "spec.selector is generated, and must not be set");
            }
            object.withObject("/spec/selector/matchLabels").put(Kube.CONTROLLER_UID, Kube.uid(object));
            object.withObject("/spec/template/metadata/labels").put(Kube.CONTROLLER_UID, Kube.uid(object));
        }
        return commit(actor, request.type(), MissingNode.getInstance(), object);
    }

    private Reply update(Actor actor, Request request, ObjectNode stored) {
        if (!meetsPreconditions(request.body().path("metadata"), stored)) {
            return conflict();
        }
        ObjectNode patch = Json.object().setAll(request.body());
        if (request.verb() == Request.Verb.PATCH_STATUS) {
            return commit(actor, request.type(), stored, merge(editable(stored), patch.retain("status")));
        }
        patch.remove("status");
        Reply review = admission.review(actor, request.type(), stored, merge(editable(stored), patch));
        if (!(review instanceof Reply.Ok admitted)) {
            return review;
        }
        ObjectNode next = admitted.body();
        if (Kube.isDeleting(stored) && !Kube.finalizers(stored).containsAll(Kube.finalizers(next))) {
            return new Reply.Refused(422, "no new finalizers can be added if the object is being deleted");
        }
        if (!next.path("spec").equals(stored.path("spec"))) {
            next.withObjectProperty("metadata").put("generation", Kube.generation(stored) + 1);
        }
        return commit(actor, request.type(), stored, next);
    }

    private Reply remove(Actor actor, Request request, ObjectNode stored) {
        if (!meetsPreconditions(request.body().path("preconditions"), stored)) {
            return conflict();
        }
        ObjectNode next = editable(stored);
        ObjectNode metadata = next.withObjectProperty("metadata");
        if (!Kube.isDeleting(stored)) {
            metadata.put("deletionTimestamp", Conditions.timestamp(now()))
                    .put("generation", Kube.generation(stored) + 1);
        }
        List<String> finalizers = new ArrayList<>(Kube.finalizers(stored));
        finalizers.removeAll(List.of(FOREGROUND, ORPHAN));
        String propagation = Json.text(request.body().path("propagationPolicy"));
        if (!propagation.equals("Background")) {
            finalizers.add(propagation.equals("Foreground") ? FOREGROUND : ORPHAN);
        }
        finalizers.forEach(metadata.putArray("finalizers")::add);
        Reply reply = commit(actor, request.type(), stored, next);
        return objectsOf(request.type()).containsKey(request.key())
                ? reply
                : new Reply.Ok(Kube.json("{'kind': 'Status', 'metadata': {}, 'status': 'Success'}"));
    }

    private Reply commit(Actor actor, ResourceType type, JsonNode before, ObjectNode after) {
        if (after.equals(before)) {
            return new Reply.Ok(after);
        }
        if (type.equals(Kube.JOB)) {
            JobStatusRules.enforce(before, after);
        }
        // A pod stays until its kubelet has stopped it.
        boolean running = type.equals(ResourceType.POD) && !Kube.node(after).isEmpty() && Kube.isUnfinished(after);
        boolean removed = Kube.isDeleting(after) && Kube.finalizers(after).isEmpty() && !running;

        if (removed) {
            objectsOf(type).remove(ObjectKey.of(after));
        } else {
            after.withObjectProperty("metadata").put("resourceVersion", Integer.toString(revisions.size() + 1));
            objectsOf(type).put(ObjectKey.of(after), after);
        }
        snapshots.remove(type);
        Commit commit = new Commit(actor, type, before, after, removed);
        revisions.add(new Revision(time.now(), commit));
        time.note(() -> name + ": " + commit);
        listeners.forEach(listener -> listener.accept(commit));
        watches.getOrDefault(type, List.of()).forEach(watch -> watch.accept(commit));
        return new Reply.Ok(after);
    }

    private SortedMap<ObjectKey, ObjectNode> objectsOf(ResourceType type) {
        return store.computeIfAbsent(type, first -> new TreeMap<>());
    }

    private static boolean meetsPreconditions(JsonNode preconditions, JsonNode stored) {
        return Stream.of("uid", "resourceVersion")
                .filter(preconditions::has)
                .allMatch(field ->
                        preconditions.get(field).equals(stored.path("metadata").get(field)));
    }

    /** A copy in which only the top level and the metadata may be changed. It shares the rest with the stored object. */
    private static ObjectNode editable(ObjectNode stored) {
        return shallowCopy(stored).set("metadata", shallowCopy(stored.path("metadata")));
    }

    private static ObjectNode shallowCopy(JsonNode node) {
        return node instanceof ObjectNode object ? Json.object().setAll(object) : Json.object();
    }

    /** Applies an RFC 7386 merge patch. Nested objects of the target are copied before they are changed. */
    private static ObjectNode merge(ObjectNode target, JsonNode patch) {
        for (Map.Entry<String, JsonNode> field : patch.properties()) {
            if (field.getValue().isNull()) {
                target.remove(field.getKey());
            } else if (field.getValue().isObject()) {
                target.set(field.getKey(), merge(shallowCopy(target.path(field.getKey())), field.getValue()));
            } else {
                target.set(field.getKey(), field.getValue());
            }
        }
        return target;
    }

    private static Reply notFound() {
        return new Reply.Refused(404, "not found");
    }

    private static Reply conflict() {
        return new Reply.Refused(409, "the object has been modified");
    }
}
