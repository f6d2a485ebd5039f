/** The real-process half of {@code make chaos}: jobs go through a sandbox while a seeded schedule breaks it. */
@NullMarked
package fairlead.e2e.chaos;

import org.jspecify.annotations.NullMarked;
