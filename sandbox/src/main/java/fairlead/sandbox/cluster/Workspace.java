package fairlead.sandbox.cluster;

import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.programs.ProgramFinder;
import java.nio.file.Path;
import java.util.function.Consumer;

/** What the clusters of one sandbox share. Closing it ends every process; the directory stays, for its logs. */
public record Workspace(Path directory, Processes processes, ProgramFinder programs) implements AutoCloseable {
    /** Opens a workspace, and deletes the logs that an earlier workspace left in the directory. */
    public static Workspace open(Path directory, Consumer<String> progress) {
        Disk.delete(directory.resolve("logs"));
        Host host = Host.current();
        var processes = new Processes(host);
        return new Workspace(directory.toAbsolutePath(), processes, new ProgramFinder(host, processes, progress));
    }

    public Path logs() {
        return directory.resolve("logs");
    }

    @Override
    public void close() {
        processes.close();
    }
}
