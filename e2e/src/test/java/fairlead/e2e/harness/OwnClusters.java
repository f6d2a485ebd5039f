package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Marks a class that starts control planes or JVMs of its own. That keeps the cores busy, so such classes run one after
 * another, beside the {@link Exclusive} tests, which mostly wait.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith(OwnClusters.AcquireLock.class)
public @interface OwnClusters {
    final class AcquireLock implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) throws InterruptedException {
            FleetLock.ON_THE_MACHINE.acquire(FleetLock.Mode.OWN_CLUSTERS, context, () -> {});
        }
    }
}
