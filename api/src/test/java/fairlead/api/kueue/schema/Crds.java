package fairlead.api.kueue.schema;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.Json;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.admissioncheck.AdmissionCheck;
import fairlead.api.kueue.admissioncheck.MultiKueueCluster;
import fairlead.api.kueue.admissioncheck.MultiKueueConfig;
import fairlead.api.kueue.flavor.ResourceFlavor;
import fairlead.api.kueue.flavor.Topology;
import fairlead.api.kueue.queue.ClusterQueue;
import fairlead.api.kueue.queue.Cohort;
import fairlead.api.kueue.queue.LocalQueue;
import fairlead.api.kueue.workload.Workload;
import fairlead.api.kueue.workload.WorkloadPriorityClass;
import fairlead.api.worker.WorkerCluster;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CustomResourceInfo;
import io.fabric8.crdv2.generator.ResolvingContext;
import io.fabric8.crdv2.generator.v1.CustomResourceHandler;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The CRDs of the model: what fabric8's generator makes of it, completed. */
public final class Crds {
    private static final String HEADER = "# Generated from the model in api/. Change that, then run `make generate`.\n";

    private static final List<Class<? extends HasMetadata>> KINDS = List.of(
            AdmissionCheck.class,
            ClusterQueue.class,
            Cohort.class,
            LocalQueue.class,
            MultiKueueCluster.class,
            MultiKueueConfig.class,
            ResourceFlavor.class,
            Topology.class,
            Workload.class,
            WorkloadPriorityClass.class,
            WorkerCluster.class);

    private Crds() {}

    public static List<ObjectNode> all() {
        return KINDS.stream().map(Crds::crd).toList();
    }

    /** The text of each CRD, by file name. */
    static Map<String, String> files() {
        Map<String, String> files = new TreeMap<>();
        for (ObjectNode crd : all()) {
            String name =
                    "%s_%s.yaml".formatted(Json.text(crd.at("/spec/group")), Json.text(crd.at("/spec/names/plural")));
            files.put(name, HEADER + yaml(crd));
        }
        return files;
    }

    private static ObjectNode crd(Class<? extends HasMetadata> kind) {
        ObjectNode crd = singleVersionCrd(kind);
        if (HasMetadata.getGroup(kind).equals(Kueue.GROUP)) {
            crd.withArray("/spec/versions")
                    .add(V1beta1.derive(kind.getSimpleName(), crd.withObject("/spec/versions/0")));
            convertByWebhook(crd);
        }
        return crd;
    }

    /** Set from the start: until it is, the API server would store a v1beta1 object by dropping its renamed fields. */
    private static void convertByWebhook(ObjectNode crd) {
        ObjectNode webhook =
                crd.withObject("/spec/conversion").put("strategy", "Webhook").putObject("webhook");
        webhook.putArray("conversionReviewVersions").add("v1");
        webhook.withObject("/clientConfig/service")
                .put("namespace", "fairlead-system")
                .put("name", "fairlead-manager")
                .put("path", "/convert")
                .put("port", 443);
    }

    private static ObjectNode singleVersionCrd(Class<? extends HasMetadata> kind) {
        CustomResourceHandler generator = new CustomResourceHandler();
        generator.handle(CustomResourceInfo.fromClass(kind), ResolvingContext.defaultResolvingContext(false));
        ObjectNode crd = Json.tree(generator.finish().findFirst().orElseThrow().getKey());
        ObjectNode version = crd.withObject("/spec/versions/0");
        restoreColumnOrder(version, kind);
        completeSchema(version.withObject("/schema/openAPIV3Schema"), kind);
        return crd;
    }

    private static void completeSchema(ObjectNode root, Class<?> kind) {
        root.put("description", kind.getAnnotation(JsonClassDescription.class).value());
        Schemas.dropRepeatedRules(root);
        AnnotatedType[] parts =
                ((AnnotatedParameterizedType) kind.getAnnotatedSuperclass()).getAnnotatedActualTypeArguments();
        completePart(root, "spec", parts[0], "The settings of this " + kind.getSimpleName() + ".");
        completePart(root, "status", parts[1], "The last observed state of this " + kind.getSimpleName() + ".");
    }

    private static void completePart(ObjectNode root, String name, AnnotatedType type, String description) {
        ObjectNode properties = root.withObjectProperty("properties");
        if (type.getType().equals(Void.class)) {
            properties.remove(name);
        } else {
            Schemas.complete(properties.withObjectProperty(name).put("description", description), type);
        }
    }

    /** fabric8 sorts printer columns by their path. */
    private static void restoreColumnOrder(ObjectNode version, Class<?> kind) {
        List<String> declared = Arrays.stream(kind.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        if (version.path("additionalPrinterColumns") instanceof ArrayNode columns) {
            List<JsonNode> ordered = columns.valueStream()
                    .sorted(Comparator.comparing(column -> declared.indexOf(Json.text(column.path("name")))))
                    .toList();
            columns.removeAll().addAll(ordered);
        }
    }

    private static String yaml(ObjectNode crd) {
        // Strings stay quoted: with minimal quotes, fabric8 writes a condition's "True" as a boolean.
        return new KubernetesSerialization().asYaml(sorted(crd));
    }

    /** With sorted keys the text does not depend on the order in which a JVM lists a class's members. */
    private static JsonNode sorted(JsonNode node) {
        if (node.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(node.valueStream().map(Crds::sorted).toList());
        }
        if (node.isObject()) {
            ObjectNode object = Json.object();
            node.propertyNames().stream().sorted().forEach(name -> object.set(name, sorted(node.get(name))));
            return object;
        }
        return node;
    }
}
