package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a test that shares the fleet and spends long waiting, for a timeout or for a lock. It starts at once, however
 * many others run, so that its wait is over by the time they are.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface LongWait {}
