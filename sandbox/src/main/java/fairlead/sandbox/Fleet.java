package fairlead.sandbox;

import fairlead.sandbox.host.CommandResult;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.List;

/** A hub and its workers with Fairlead installed. A test that uses only this interface can run on any back end. */
public interface Fleet {
    Cluster hub();

    List<Worker> workers();

    Component manager();

    default Worker worker(String name) {
        return workers().stream()
                .filter(worker -> worker.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the fleet has no worker %s; use one of %s"
                        .formatted(name, workers().stream().map(Worker::name).toList())));
    }

    /** One cluster, as its administrator sees it. */
    interface Cluster {
        String name();

        /** The fleet owns this client, so callers must not close it. */
        KubernetesClient client();

        Path kubeconfig();

        /** Runs kubectl and returns its exit code and output, also if it failed. */
        CommandResult tryKubectl(String... arguments);

        /** Runs kubectl and returns what it printed. A failure is thrown, with kubectl's message. */
        default String kubectl(String... arguments) {
            return tryKubectl(arguments).orThrow();
        }

        /** {@code kubectl apply} for manifests given as text. */
        void apply(String manifests);
    }

    interface Worker extends Cluster {
        Component agent();

        /** Ends a bound pod: Succeeded for exit code 0, otherwise Failed. */
        void endPod(Pod pod, int exitCode);
    }

    /** The manager or an agent. Every operation is safe to repeat. */
    interface Component {
        /**
         * Starts or resumes the program and returns at once, since an agent cannot get ready while the manager is down.
         */
        void start();

        void awaitReady();

        /** Kills the program, which gets no chance to clean up. */
        void kill();

        /** Freezes the program with its connections open, until {@link #start}. */
        void pause();
    }
}
