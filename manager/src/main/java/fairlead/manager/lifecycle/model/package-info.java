/** What is known of a workload, as immutable values: its stored objects, its copy, and what the leader has observed. */
@NullMarked
package fairlead.manager.lifecycle.model;

import org.jspecify.annotations.NullMarked;
