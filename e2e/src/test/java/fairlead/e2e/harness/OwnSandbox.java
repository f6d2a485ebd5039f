package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Gives the tests of a class another sandbox than the shared one, with the default workers but no operators. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@OwnClusters
public @interface OwnSandbox {
    /** A file in the repository that holds the manager's Configuration. */
    String configurationFile() default "";

    /** Top-level YAML keys to add to the manager's Configuration. */
    String configuration() default "";

    /** Whether there are two managers, and a proxy on every link. */
    boolean replicated() default false;

    /**
     * A folder in {@code $FAIRLEAD_UPSTREAM/crds} with the hub's Kueue CRDs. Without the variable the tests are skipped.
     */
    String upstreamCrds() default "";
}
