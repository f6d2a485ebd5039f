package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Marks a class for the back ends that make clusters of real nodes and install the charts on them. */
@Portable
@EnabledIfSystemProperty(
        named = "fairlead.backend",
        matches = "pods|kind|k3s",
        disabledReason = "it needs real nodes: make e2e-pods, e2e-kind or e2e-k3s")
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface OnRealNodes {}
