package fairlead.cli.command.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogFrame;
import fairlead.api.logs.LogQuery;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.Types;
import fairlead.runtime.kube.ApiPath;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import tools.jackson.core.JacksonException;

/** The log of a job that a worker runs, or will, by way of the manager. */
record WorkerLog(ClusterClient hub, ObjectKey workload, LogPrinter printer) {
    private static final Problem CUT = LogEnd.BROKEN.problem(
            "The connection to the hub broke, so the log is cut short. Run the command again, with --since or --tail.");

    /** Returns why the log ended. */
    Problem print(LogQuery query) {
        ApiPath path =
                new ApiPath(Types.INSPECTED_WORKLOAD, workload.namespace(), workload.name(), "log", query.parameters());
        return relay(hub.stream(path.with(LogFrame.PARAMETER, true)), printer);
    }

    static Problem relay(InputStream frames, LogPrinter printer) {
        try (var lines = new BufferedReader(new InputStreamReader(frames, UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                LogFrame frame = Json.MAPPER.readValue(line, LogFrame.class);
                printer.note(frame.note());
                if (!printer.print(frame.bytes())) {
                    return LogFrame.COMPLETE;
                }
                if (frame.end() != null) {
                    return frame.end();
                }
            }
            return CUT;
        } catch (IOException | JacksonException brokenOff) {
            return CUT;
        }
    }
}
