/** A model of Kubernetes: API server, watches, Job controller, garbage collector and nodes. */
package fairlead.manager.simulation.kubernetes;
