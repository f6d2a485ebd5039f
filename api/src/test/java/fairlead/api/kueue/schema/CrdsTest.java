package fairlead.api.kueue.schema;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class CrdsTest {
    private static final Path SHIPPED = Path.of(System.getProperty("fairlead.root"), "deploy", "crds");
    private static final List<ObjectNode> CRDS = Crds.all();

    /** With -Dfairlead.generate this test is also the generator. */
    @Test
    void shippedFilesAreCurrent() throws IOException {
        Map<String, String> generated = Crds.files();
        if (Boolean.getBoolean("fairlead.generate")) {
            replaceShipped(generated);
        }
        Map<String, String> shipped = readShipped();

        List<String> stale = Stream.concat(generated.keySet().stream(), shipped.keySet().stream())
                .distinct()
                .filter(name -> !Objects.equals(generated.get(name), shipped.get(name)))
                .toList();

        assertThat(stale)
                .withFailMessage(
                        "deploy/crds does not match the model in %s. Run `make generate` and commit the result.", stale)
                .isEmpty();
    }

    @Test
    void everyFieldIsDescribed() {
        List<String> undescribed = new ArrayList<>();
        for (ObjectNode crd : CRDS) {
            for (JsonNode properties : crd.at("/spec/versions").findValues("properties")) {
                collectUndescribed(properties, Json.text(crd.at("/spec/names/kind")), undescribed);
            }
        }

        assertThat(undescribed).isEmpty();
    }

    @Test
    void kueuesKindsAreStoredAsV1beta2AndConvertedByTheManager() {
        assertThat(CRDS)
                .filteredOn(crd -> Json.text(crd.at("/spec/group")).equals("kueue.x-k8s.io"))
                .hasSize(10)
                .allSatisfy(crd -> {
                    assertThat(crd.at("/spec/versions")
                                    .valueStream()
                                    .map(version ->
                                            Json.text(version.path("name")) + " stored=" + version.path("storage")))
                            .containsExactly("v1beta2 stored=true", "v1beta1 stored=false");
                    assertThat(Json.text(crd.at("/spec/conversion/webhook/clientConfig/service/path")))
                            .isEqualTo("/convert");
                });
    }

    @Test
    void aQuotaMustBeAQuantity() {
        String pattern =
                Json.text(stored("ClusterQueue").findValue("nominalQuota").path("pattern"));

        assertThat(List.of("9", "500m", "1.5Gi", "1e3")).allMatch(quantity -> quantity.matches(pattern));
        assertThat(List.of("", "1K", "1ki", "36 Gi", "lots")).noneMatch(quantity -> quantity.matches(pattern));
    }

    @Test
    void podTemplatesHaveNoSchema() {
        JsonNode template = stored("Workload").findValue("template");

        assertThat(template.path("x-kubernetes-preserve-unknown-fields").asBoolean())
                .isTrue();
        assertThat(template.has("properties")).isFalse();
    }

    @Test
    void aPriorityClassHasItsValueAtTheTop() {
        JsonNode fields = stored("WorkloadPriorityClass").at("/schema/openAPIV3Schema/properties");

        assertThat(fields.propertyNames()).containsExactlyInAnyOrder("value", "description");
        assertThat(Json.text(fields.at("/value/type"))).isEqualTo("integer");
    }

    @Test
    void printerColumnsKeepTheirDeclaredOrder() {
        assertThat(stored("Workload").path("additionalPrinterColumns").findValuesAsString("name"))
                .containsExactly("Queue", "Reserved in", "Admitted", "Finished", "Age");
    }

    private static JsonNode stored(String kind) {
        return CRDS.stream()
                .filter(crd -> Json.text(crd.at("/spec/names/kind")).equals(kind))
                .findFirst()
                .orElseThrow()
                .at("/spec/versions/0");
    }

    private static void collectUndescribed(JsonNode properties, String path, List<String> found) {
        properties.forEachEntry((name, schema) -> {
            if (Json.text(schema.path("description")).isBlank()) {
                found.add(path + "." + name);
            }
            schema.findValues("properties").forEach(inner -> collectUndescribed(inner, path + "." + name, found));
        });
    }

    private static Map<String, String> readShipped() throws IOException {
        Map<String, String> shipped = new TreeMap<>();
        for (Path file : shippedFiles()) {
            shipped.put(file.getFileName().toString(), Files.readString(file));
        }
        return shipped;
    }

    private static void replaceShipped(Map<String, String> files) throws IOException {
        for (Path old : shippedFiles()) {
            Files.delete(old);
        }
        Files.createDirectories(SHIPPED);
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(SHIPPED.resolve(file.getKey()), file.getValue());
        }
    }

    private static List<Path> shippedFiles() throws IOException {
        if (!Files.isDirectory(SHIPPED)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(SHIPPED)) {
            return files.toList();
        }
    }
}
