package fairlead.api.kinds.integrations;

import static fairlead.api.Manifests.yaml;
import static fairlead.api.kinds.Samples.assertRefused;
import static fairlead.api.kinds.Samples.kind;
import static fairlead.api.kinds.Samples.templates;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.InvalidInputException;
import fairlead.api.kinds.CheckedFields;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.Samples;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.kube.Meta;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A CRD need not check what it stores, so any field may hold anything. */
class MalformedJobsTest {
    private static final JsonNode GARBAGE =
            yaml("all: [null, junk, '', -1, 1.5, 99999999999, true, [], [junk], [null], [[]], {}, {junk: junk}, {junk: null}, {junk: {}}]")
                    .path("all");
    private static final Pattern FIELD = Pattern.compile("\\bspec(\\.\\w+)?");

    @ParameterizedTest
    @MethodSource("fairlead.api.kinds.Samples#names")
    @Tag("slow")
    void garbageInAnyFieldIsHarmlessOrRefusedByName(String name) {
        List<String> faults = new ArrayList<>();
        int refusals = 0;
        ObjectNode sample = Samples.of(name);
        for (JsonPointer path :
                paths(sample.path("spec"), JsonPointer.compile("/spec")).toList()) {
            for (JsonNode garbage : GARBAGE) {
                try {
                    handle(kind(name), with(sample.deepCopy(), path, garbage));
                } catch (RuntimeException e) {
                    refusals++;
                    if (!(e instanceof InvalidInputException) || !names(e.getMessage(), path)) {
                        faults.add(path + " = " + garbage + ": " + e);
                        break;
                    }
                }
            }
        }
        assertThat(faults).isEmpty();
        assertThat(refusals).isPositive();
    }

    @ParameterizedTest
    @MethodSource("fairlead.api.kinds.Samples#names")
    @Tag("slow")
    void garbageInSeveralFieldsAtOnceIsNoWorse(String name) {
        Random random = new Random(3);
        ObjectNode sample = Samples.of(name);
        for (int round = 0; round < 200; round++) {
            ObjectNode job = sample.deepCopy();
            for (int i = 0; i < 3; i++) {
                var paths =
                        paths(job.path("spec"), JsonPointer.compile("/spec")).toList();
                with(job, paths.get(random.nextInt(paths.size())), GARBAGE.get(random.nextInt(GARBAGE.size())));
            }
            try {
                handle(kind(name), job);
            } catch (RuntimeException e) {
                assertThat(e)
                        .as("%s", job)
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining("spec");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            batch/job,                         /spec/template/spec/containers/0
            batch/job,                         /spec/template/spec/containers/0/resources
            batch/job,                         /spec/template/spec/containers/0/resources/requests
            batch/job,                         /spec/template/spec/initContainers
            ray.io/raycluster,                 /spec/workerGroupSpecs
            kubeflow.org/tfjob,                /spec/runPolicy
            workload.codeflare.dev/appwrapper, /spec/components/1/podSetInfos
            """)
    void garbageThatBearsOnQuotaOrHoldingIsNeverOverlooked(String name, String path) {
        assertRefused(
                with(Samples.of(name), JsonPointer.compile(path), GARBAGE.get(1)),
                CheckedFields.name(path) + " is not a");
    }

    /** All that the webhook, the manager and the agent do with a job. */
    private static void handle(JobKind kind, ObjectNode job) {
        kind.validate(job);
        kind.components(job);
        kind.priorityClass(job, templates(job));
        kind.isSuspended(job);
        ObjectNode copy = EveryKindTest.copy(job);
        kind.podsNeeded(copy, Copies.admittedPods(Meta.of(copy)));
        kind.isReady(copy);
        PodSetInjection.restore(kind, PodSetInjection.apply(kind, job, templates(job), EveryKindTest.flavors(job)));
    }

    /** Whether the message starts from the same field of the spec. */
    private static boolean names(String message, JsonPointer path) {
        Matcher named = FIELD.matcher(message);
        String field = CheckedFields.name(path.toString());
        return named.find() && (field.startsWith(named.group()) || named.group().startsWith(field));
    }

    private static Stream<JsonPointer> paths(JsonNode node, JsonPointer at) {
        Stream<JsonPointer> below = node.isArray()
                ? IntStream.range(0, node.size()).boxed().flatMap(i -> paths(node.get(i), at.appendIndex(i)))
                : node.propertyStream().flatMap(field -> paths(field.getValue(), at.appendProperty(field.getKey())));
        return Stream.concat(Stream.of(at), below);
    }

    private static ObjectNode with(ObjectNode job, JsonPointer path, JsonNode value) {
        if (job.at(path.head()) instanceof ArrayNode list) {
            list.set(path.last().getMatchingIndex(), value.deepCopy());
        } else {
            job.withObject(path.head()).set(path.last().getMatchingProperty(), value.deepCopy());
        }
        return job;
    }
}
