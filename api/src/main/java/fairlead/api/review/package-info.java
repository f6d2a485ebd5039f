/** What the manager asks a worker about a job's pods before it sends the job there, and the worker's answer. */
@NullMarked
package fairlead.api.review;

import org.jspecify.annotations.NullMarked;
