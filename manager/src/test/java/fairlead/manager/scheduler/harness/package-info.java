/**
 * The harness of the scheduler's tests: a hub, worker clusters and jobs, all in memory, around a real scheduler. A test
 * extends {@link fairlead.manager.scheduler.harness.SchedulerHarness}.
 */
package fairlead.manager.scheduler.harness;
