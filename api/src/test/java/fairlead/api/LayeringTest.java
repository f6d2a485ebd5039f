package fairlead.api;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Clock;
import java.util.Date;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("fairlead.api");

    @Test
    void onlyTheCustomResourcesKnowTheKubernetesClient() {
        noClasses()
                .that()
                .areNotAssignableTo(CustomResource.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.fabric8.kubernetes.client..")
                .check(CLASSES);
    }

    @Test
    void nothingDoesIo() {
        // SnakeYAML decodes bytes only through streams, and these four reach nothing but memory.
        String inMemory = "java\\.io\\.(ByteArrayInputStream|StringWriter|Reader|IOException)$";
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "(?!" + inMemory
                                + ")(io\\.vertx|org\\.slf4j|java\\.(io|nio\\.file|nio\\.channels|net(?!\\.URI))|javax\\.net)\\..*")
                .check(CLASSES);
    }

    @Test
    void timeIsAnArgument() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Clock.class, Date.class, Thread.class)
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it reads the clock",
                        access -> access.getTarget().getFullName().matches("java\\.time\\.\\w+\\.now\\(.*")))
                .check(CLASSES);
    }
}
