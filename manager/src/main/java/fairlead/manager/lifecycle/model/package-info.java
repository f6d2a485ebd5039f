/** Jobs and Workloads as the hub stores them, parsed into typed values. */
@NullMarked
package fairlead.manager.lifecycle.model;

import org.jspecify.annotations.NullMarked;
