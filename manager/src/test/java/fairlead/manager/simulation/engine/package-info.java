/** The fake clock, the seeded random numbers, and the faults of a run. */
package fairlead.manager.simulation.engine;
