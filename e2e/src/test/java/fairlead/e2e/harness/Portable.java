package fairlead.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test, or every test of a class, that runs on every back end. It needs only a {@link Fleet}, pauses nothing,
 * and assumes nothing about nodes.
 */
@Tag(Portable.TAG)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Portable {
    String TAG = "portable";
}
