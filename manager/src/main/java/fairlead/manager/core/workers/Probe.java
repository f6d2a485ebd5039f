package fairlead.manager.core.workers;

import fairlead.api.Problem;

/** A use of a worker's kubeconfig, whose result becomes a condition of the WorkerCluster. */
public enum Probe {
    KUBECONFIG("KubeconfigValid"),
    ENROLMENT("AgentSecretWritten");

    public record Result(boolean passed, Problem detail) {}

    public final String condition;

    Probe(String condition) {
        this.condition = condition;
    }
}
