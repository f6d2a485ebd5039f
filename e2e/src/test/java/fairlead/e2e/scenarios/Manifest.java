package fairlead.e2e.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.Fleet;
import fairlead.e2e.cluster.PodScript;
import fairlead.e2e.host.Disk;
import fairlead.e2e.operators.Kind;
import fairlead.e2e.sandbox.Build;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An object of any kind, to be edited and then created. */
record Manifest(ObjectNode json) {
    static Manifest example(String name) {
        return all(Build.current().file("examples/" + name + ".yaml")).get(0);
    }

    static List<Manifest> all(Path file) {
        List<Manifest> manifests = new ArrayList<>();
        // Jackson's YAML reader does not resolve anchors.
        for (Object document : yaml().loadAllFromString(Disk.read(file))) {
            if (document != null) {
                manifests.add(new Manifest(Json.tree(document)));
            }
        }
        return manifests;
    }

    static JsonNode parse(String text) {
        return Json.MAPPER.valueToTree(yaml().loadFromString(text));
    }

    /** An AppWrapper around these objects, which keep their queue labels. */
    static Manifest wrapping(String name, Manifest... components) {
        Manifest wrapper = example("appwrapper").named(name);
        var list = wrapper.json.withObject("/spec").putArray("components");
        for (Manifest component : components) {
            component.json.withObject("/metadata").remove("namespace");
            list.addObject().set("template", component.json);
        }
        return wrapper;
    }

    Kind kind() {
        return Kind.of(json);
    }

    Manifest named(String name) {
        json.withObject("/metadata").put("name", name);
        return this;
    }

    Manifest queued() {
        json.withObject("/metadata/labels").put(Names.QUEUE_LABEL, Tenant.QUEUE);
        return this;
    }

    /** Sets the field at a JSON pointer to a value given as YAML. */
    Manifest with(String pointer, String value) {
        Json.put(json, JsonPointer.compile(pointer), parse(value));
        return this;
    }

    /** Sets a field in every pod template, wherever the kind keeps those. */
    Manifest withInPods(String pointer, String value) {
        podTemplates().forEach(template -> new Manifest(template).with(pointer, value));
        return this;
    }

    Manifest runningForever() {
        podTemplates()
                .forEach(template ->
                        template.withObject("/metadata/annotations").put(PodScript.RUN_FOR, PodScript.FOREVER));
        return this;
    }

    /** Returns the object as the API server stored it. */
    JsonNode createOn(Fleet.Cluster cluster, String namespace) {
        json.withObject("/metadata").remove("namespace");
        String created = cluster.client().raw(kind().path(namespace), "POST", json.toString());
        assertThat(created).as("%s serves %s", cluster.name(), kind().name()).isNotNull();
        return Json.MAPPER.readTree(created);
    }

    private List<ObjectNode> podTemplates() {
        return descendants(json)
                .filter(node -> node.path("spec").has("containers"))
                .map(ObjectNode.class::cast)
                .toList();
    }

    private static Stream<JsonNode> descendants(JsonNode node) {
        return Stream.concat(Stream.of(node), node.valueStream().flatMap(Manifest::descendants));
    }

    private static Load yaml() {
        return new Load(LoadSettings.builder().build());
    }
}
