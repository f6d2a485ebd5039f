package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a test, or every test of a class, that would disturb others on its sandbox or be disturbed by them. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Exclusive {
    /** Whether no other cluster may run on the machine either, because the test depends on how fast a job goes. */
    boolean onTheMachine() default false;
}
