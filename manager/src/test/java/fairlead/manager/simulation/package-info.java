/** A seeded simulation of a hub and two workers around the production cores. Start at {@code Simulation}. */
package fairlead.manager.simulation;
