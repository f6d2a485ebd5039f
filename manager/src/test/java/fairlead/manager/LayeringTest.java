package fairlead.manager;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.util.Date;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("fairlead.manager");
    private static final String[] DECIDING = {
        "fairlead.manager.scheduler..",
        "fairlead.manager.queues..",
        "fairlead.manager.lifecycle..",
        "fairlead.manager.core.."
    };

    @Test
    void decidingCodeHoldsNoClientAndDoesNoIo() {
        noClasses()
                .that()
                .resideInAnyPackage(DECIDING)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.fabric8.kubernetes.client..",
                        "io.vertx..",
                        "fairlead.agent..",
                        "org.slf4j..",
                        "java.io..",
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.net..",
                        "javax.net..")
                .check(CLASSES);
    }

    @Test
    void decidingCodeIsToldTheTime() {
        noClasses()
                .that()
                .resideInAnyPackage(DECIDING)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Clock.class, Date.class, Thread.class)
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it reads the clock",
                        access -> access.getTarget().getFullName().matches("java\\.time\\.\\w+\\.now\\(.*")))
                .check(CLASSES);
    }

    @Test
    void decidingCodeDoesNotReachIoThroughTheRestOfTheManager() {
        noClasses()
                .that()
                .resideInAnyPackage(DECIDING)
                .should()
                .dependOnClassesThat(resideInAPackage("fairlead.manager..").and(resideOutsideOfPackages(DECIDING)))
                .check(CLASSES);
    }

    @Test
    void theSchedulerKnowsNoOtherPartOfTheManager() {
        noClasses()
                .that()
                .resideInAPackage("fairlead.manager.scheduler..")
                .should()
                .dependOnClassesThat(resideInAPackage("fairlead.manager..")
                        .and(resideOutsideOfPackage("fairlead.manager.scheduler..")))
                .check(CLASSES);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("fairlead.(**)").should().beFreeOfCycles().check(CLASSES);
    }
}
