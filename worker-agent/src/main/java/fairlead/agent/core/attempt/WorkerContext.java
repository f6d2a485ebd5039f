package fairlead.agent.core.attempt;

import fairlead.agent.core.fields.FieldSupport;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What all attempts on a worker share.
 *
 * @param requestTimeout how long after it was sent a write can still take effect
 * @param served the kinds of job that the worker serves now
 */
public record WorkerContext(
        String origin,
        Duration requestTimeout,
        Supplier<List<JobKind>> served,
        Predicate<ResourceType> mayPatch,
        FieldSupport fields) {}
