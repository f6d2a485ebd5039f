package fairlead.api.kueue;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kueue.schema.Crds;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RoundTripTest {
    private static final int SEEDS = 200;
    private static final List<String> ONLY_IN_V1BETA2 = List.of(
            "concurrentAdmissionPolicy",
            "podsetSliceRequiredTopologyConstraints",
            "preemptionGates",
            "quotaManagement");

    static final List<Named<Kind>> KINDS = Crds.all().stream()
            .filter(crd -> crd.path("spec").has("conversion"))
            .map(crd -> Named.of(Json.text(crd.at("/spec/names/kind")), new Kind(version(crd, 0), version(crd, 1))))
            .toList();

    record Kind(Version stored, Version served) {}

    record Version(String kind, String apiVersion, JsonNode schema) {
        ObjectNode random(int seed) {
            return new RandomObjects(seed)
                    .object(schema)
                    .put("apiVersion", apiVersion)
                    .put("kind", kind);
        }

        ObjectNode convert(ObjectNode object) {
            return Conversion.convert(object, apiVersion);
        }
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void aStoredObjectLosesOnlyWhatV1beta1CannotSay(Kind kind) {
        for (int seed = 0; seed < SEEDS; seed++) {
            ObjectNode stored = kind.stored().random(seed);

            ObjectNode back = kind.stored().convert(kind.served().convert(stored));

            ONLY_IN_V1BETA2.forEach(
                    field -> stored.findParents(field).forEach(parent -> Json.remove(parent, "/" + field)));
            assertThat(back).as("seed %d", seed).isEqualTo(stored);
        }
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void theOtherVersionsSchemaKnowsEveryConvertedFieldAndValue(Kind kind) {
        for (int seed = 0; seed < SEEDS; seed++) {
            assertFits(kind.served(), kind.stored().random(seed), seed);
            assertFits(kind.stored(), kind.served().random(seed), seed);
        }
    }

    @ParameterizedTest
    @FieldSource("KINDS")
    void anObjectWithoutSpecOrStatusGainsNeither(Kind kind) {
        ObjectNode stored = kind.stored().random(0).retain("apiVersion", "kind");
        ObjectNode served = kind.served().random(0).retain("apiVersion", "kind");

        assertThat(kind.served().convert(stored)).isEqualTo(served);
        assertThat(kind.stored().convert(served)).isEqualTo(stored);
    }

    @Test
    void topologyDomainsSurviveCompression() {
        for (int seed = 0; seed < 10 * SEEDS; seed++) {
            ObjectNode original = new RandomObjects(seed).topologyAssignment(false);
            ObjectNode assignment = original.deepCopy();

            TopologyEncoding.domainsToSlices(assignment);
            TopologyEncoding.slicesToDomains(assignment);

            assertThat(assignment).as("seed %d", seed).isEqualTo(original);
        }
    }

    private static void assertFits(Version target, ObjectNode object, int seed) {
        JsonNode converted = target.convert(object).remove(List.of("apiVersion", "kind"));
        assertThat(unknownPaths(converted, target.schema(), ""))
                .as("seed %d, to %s", seed, target.apiVersion())
                .isEmpty();
    }

    /** The paths that the API server would prune, or whose value is outside the enum. */
    private static Stream<String> unknownPaths(JsonNode value, JsonNode schema, String path) {
        if (schema.isMissingNode()
                || (schema.has("enum") && schema.path("enum").valueStream().noneMatch(value::equals))) {
            return Stream.of(path);
        }
        if (value.isArray()) {
            return value.valueStream().flatMap(item -> unknownPaths(item, schema.path("items"), path));
        }
        return value.propertyStream().flatMap(field -> {
            JsonNode known = schema.has("properties")
                    ? schema.path("properties").path(field.getKey())
                    : schema.path("additionalProperties");
            return unknownPaths(field.getValue(), known, path + "." + field.getKey());
        });
    }

    private static Version version(JsonNode crd, int index) {
        JsonNode version = crd.at("/spec/versions/" + index);
        return new Version(
                Json.text(crd.at("/spec/names/kind")),
                Json.text(crd.at("/spec/group")) + "/" + Json.text(version.path("name")),
                version.at("/schema/openAPIV3Schema"));
    }
}
