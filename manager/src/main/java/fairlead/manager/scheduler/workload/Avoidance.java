package fairlead.manager.scheduler.workload;

/**
 * A job's wish to stay away from a cluster. It gives way if no other cluster could run the job.
 *
 * @param backingOff whether the job has failed there so lately that it waits all the same, instead of retrying in a loop
 */
public record Avoidance(String why, boolean backingOff) {}
