/** The fake clock, the seeded source of chance, and the faults of a run. */
package fairlead.manager.simulation.engine;
