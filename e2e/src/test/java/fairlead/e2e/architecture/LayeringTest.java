package fairlead.e2e.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import fairlead.sandbox.fleet.Build;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The layers of the product. The rules are in e2e because only this module depends on all of the product. */
class LayeringTest {
    /** A package with more files than this has more than one job. */
    private static final long MAX_FILES_IN_A_PACKAGE = 20;

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("fairlead.api", "fairlead.runtime", "fairlead.agent", "fairlead.manager", "fairlead.cli");

    private static final DescribedPredicate<JavaClass> API = in("api..");
    private static final DescribedPredicate<JavaClass> SCHEDULER = in("manager.scheduler..");
    private static final DescribedPredicate<JavaClass> QUEUES = SCHEDULER.or(in("manager.queues.."));
    private static final DescribedPredicate<JavaClass> LIFECYCLE = QUEUES.or(in("manager.lifecycle.."));
    private static final DescribedPredicate<JavaClass> MANAGER_CORE = LIFECYCLE.or(in("manager.core.."));
    private static final DescribedPredicate<JavaClass> AGENT_CORE = in("agent.core..");

    /** Each program's timeouts and thresholds, which all its layers may read. */
    private static final DescribedPredicate<JavaClass> LIMITS =
            resideInAnyPackage("fairlead.manager.limits", "fairlead.agent.limits", "fairlead.cli.limits");

    private static final DescribedPredicate<JavaClass> DECIDING =
            MANAGER_CORE.or(AGENT_CORE).or(LIMITS);

    @Test
    void theApiAndDecidingCodeDoNoIo() {
        doesNoIo(DECIDING).check(PRODUCT);
        // The API parses URIs. Its YAML library reads only from streams, and these streams reach nothing but memory.
        doesNoIo(
                        API,
                        URI.class,
                        URISyntaxException.class,
                        ByteArrayInputStream.class,
                        StringWriter.class,
                        Reader.class,
                        IOException.class)
                .check(PRODUCT);
    }

    @Test
    void theApiAndDecidingCodeAreToldTheTime() {
        readsNoClock(API.or(DECIDING)).check(PRODUCT);
    }

    @Test
    void theApiAndDecidingCodeHoldNoClient() {
        holdsNoClient(API.or(DECIDING)).check(PRODUCT);
    }

    @Test
    void eachDecidingLayerKnowsOnlyTheLayersBelowIt() {
        for (DescribedPredicate<JavaClass> layerAndBelow :
                List.of(API.or(LIMITS), SCHEDULER, QUEUES, LIFECYCLE, MANAGER_CORE, AGENT_CORE)) {
            isSelfContained(layerAndBelow).check(PRODUCT);
        }
    }

    @Test
    void theLimitsKnowOnlyTheApi() {
        isSelfContained(in("manager.limits")).check(PRODUCT);
    }

    @Test
    void quotaAndNodesKnowNothingOfTheDecisionsThatRestOnThem() {
        DescribedPredicate<JavaClass> caches = in("manager.scheduler.memo..");

        isSelfContained(caches).check(PRODUCT);
        isSelfContained(caches.or(in("manager.scheduler.quota..")).or(in("manager.scheduler.nodes..")))
                .check(PRODUCT);
    }

    @Test
    void theManagerUsesTheAgentOnlyThroughItsTopPackage() {
        noClasses()
                .that(in("manager.."))
                .should()
                .dependOnClassesThat(AGENT_CORE)
                .check(PRODUCT);
    }

    @Test
    void theClientAndOutputOfTheCliKnowNoCommand() {
        noClasses()
                .that(in("cli.client..").or(in("cli.output..")))
                .should()
                .dependOnClassesThat(in("cli.command..").or(in("cli.dashboard..")))
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        ArchRule noCycles = slices().matching("fairlead.(**)").should().beFreeOfCycles();

        noCycles.check(PRODUCT);
        noCycles.check(new ClassFileImporter().importPackages("fairlead.sandbox"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"api", "runtime", "worker-agent", "manager", "cli", "sandbox", "e2e", "bench"})
    void noPackageHasTooManyFiles(String module) throws IOException {
        Map<Path, Long> sizes;
        try (Stream<Path> files = Files.walk(Build.current().file(module + "/src"))) {
            sizes = files.filter(file -> file.toString().endsWith(".java") && !file.endsWith("package-info.java"))
                    .collect(groupingBy(Path::getParent, counting()));
        }

        assertThat(sizes)
                .isNotEmpty()
                .allSatisfy((directory, size) ->
                        assertThat(size).as("files in %s", directory).isLessThanOrEqualTo(MAX_FILES_IN_A_PACKAGE));
    }

    @Test
    void theRulesFailOnCodeThatBreaksThem() {
        DescribedPredicate<JavaClass> edge = in("runtime..");

        for (ArchRule rule : List.of(
                doesNoIo(edge), readsNoClock(edge), holdsNoClient(edge), isSelfContained(in("manager.core..")))) {
            assertThatThrownBy(() -> rule.check(PRODUCT)).hasMessageContaining("was violated");
        }
        assertThatThrownBy(() -> in("manager.renamed..")).hasMessageContaining("no class");
    }

    private static ArchRule doesNoIo(DescribedPredicate<JavaClass> classes, Class<?>... allowed) {
        DescribedPredicate<JavaClass> io = resideInAnyPackage(
                "io.vertx..",
                "org.slf4j..",
                "java.io..",
                "java.nio.file..",
                "java.nio.channels..",
                "java.net..",
                "javax.net..");
        return noClasses().that(classes).should().dependOnClassesThat(io.and(not(belongToAnyOf(allowed))));
    }

    private static ArchRule readsNoClock(DescribedPredicate<JavaClass> classes) {
        return noClasses()
                .that(classes)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Clock.class, Date.class, Thread.class)
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it reads the clock",
                        access -> access.getTarget().getFullName().matches("java\\.time\\.\\w+\\.now\\(.*")));
    }

    private static ArchRule holdsNoClient(DescribedPredicate<JavaClass> classes) {
        return noClasses()
                .that(classes)
                .should()
                .dependOnClassesThat(resideInAPackage("io.fabric8.kubernetes.client.."));
    }

    /** These classes use nothing of Fairlead but each other, the API and the limits. */
    private static ArchRule isSelfContained(DescribedPredicate<JavaClass> classes) {
        return noClasses()
                .that(classes)
                .should()
                .dependOnClassesThat(
                        resideInAPackage("fairlead..").and(not(classes.or(API).or(LIMITS))));
    }

    /** The classes of a package under {@code fairlead}. It must have some, so that a rename cannot switch a rule off. */
    private static DescribedPredicate<JavaClass> in(String pattern) {
        DescribedPredicate<JavaClass> classes = resideInAPackage("fairlead." + pattern);
        assertThat(PRODUCT.stream().anyMatch(classes))
                .withFailMessage("no class is in fairlead.%s", pattern)
                .isTrue();
        return classes;
    }
}
