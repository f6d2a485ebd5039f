package fairlead.manager.webhook.rules;

import fairlead.api.kinds.JobKind;
import java.util.Optional;

/**
 * What the rules need to know besides the job itself.
 *
 * @param hubLocal whether the job's queue is known to run its jobs on the hub
 * @param child whether the job is part of another job, which is queued instead
 * @param forbidden a component that the job's author may not create
 * @param defaulted whether the job names no queue, and its namespace's default queue takes it
 */
public record JobContext(boolean hubLocal, boolean child, Optional<JobKind.Component> forbidden, boolean defaulted) {
    public static final JobContext PLAIN = new JobContext(false, false, Optional.empty(), false);

    public JobContext inDefaultQueue() {
        return new JobContext(hubLocal, child, forbidden, true);
    }
}
