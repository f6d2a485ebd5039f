package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a test that shares the fleet and keeps a core busy: it starts a cluster, a browser or a Prometheus, or runs a
 * job of every kind. At most {@value FleetLock#MAX_HEAVY} such tests run at a time.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Heavy {}
