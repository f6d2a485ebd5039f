/** The checks of Fairlead's promises, made after every write. */
package fairlead.manager.simulation.checks;
