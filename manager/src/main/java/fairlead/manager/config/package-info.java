/** The files that operators write: YAML in general, and Kueue's Configuration. */
@NullMarked
package fairlead.manager.config;

import org.jspecify.annotations.NullMarked;
