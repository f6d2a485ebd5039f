package fairlead.e2e.backend;

import java.nio.file.Path;
import java.util.List;

/** A way to make empty clusters of real nodes. Each must reach the others at their nodes' internal addresses. */
interface Clusters extends AutoCloseable {
    /** Fails with what the machine lacks. */
    void prepare();

    /**
     * Starts a cluster with these images on its nodes, and writes its administrator's kubeconfig. May be called
     * concurrently.
     */
    void create(String name, List<Path> images, Path kubeconfig);

    /** Keeps the nodes' logs, and removes every cluster that was begun. */
    @Override
    void close();
}
