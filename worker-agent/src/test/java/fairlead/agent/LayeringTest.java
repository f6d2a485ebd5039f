package fairlead.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.util.Date;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("fairlead.agent.core");

    @Test
    void theCoreHoldsNoClientAndDoesNoIo() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.fabric8.kubernetes.client..",
                        "io.vertx..",
                        "fairlead.agent",
                        "fairlead.agent.io..",
                        "org.slf4j..",
                        "java.io..",
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.net..",
                        "javax.net..")
                .check(CORE);
    }

    @Test
    void theCoreIsToldTheTime() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Clock.class, Date.class, Thread.class)
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it reads the clock",
                        access -> access.getTarget().getFullName().matches("java\\.time\\.\\w+\\.now\\(.*")))
                .check(CORE);
    }
}
