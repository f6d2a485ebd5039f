/** Plays random scenarios on the scheduler, and judges quota and room with arithmetic that shares no code with it. */
package fairlead.manager.scheduler.properties;
