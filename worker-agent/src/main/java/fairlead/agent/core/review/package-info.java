/** Answers the manager's reviews: what the worker would make of a job's pods, by dry runs and look-ups. */
@NullMarked
package fairlead.agent.core.review;

import org.jspecify.annotations.NullMarked;
