package fairlead.cli.command.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogFrame;
import fairlead.cli.output.Terminal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import tools.jackson.core.JacksonException;

/** A pod's bytes go to standard output as they are, and Fairlead's notes to standard error. Thread-safe. */
record LogPrinter(PrintStream out, PrintWriter err) {
    private static final Problem CUT = LogEnd.BROKEN.problem(
            "The connection to the hub broke, so the log is cut short. Run the command again, with --since or --tail.");

    /** Returns false once nobody reads the output, as after {@code | head}. */
    boolean print(byte[] bytes) {
        out.write(bytes, 0, bytes.length);
        return !out.checkError();
    }

    void note(String note) {
        if (!note.isEmpty()) {
            err.println(Terminal.safe(note));
        }
    }

    /** Prints the frames in which the manager sends a worker's log, and returns why the log ended. */
    Problem relay(InputStream frames) {
        try (var lines = new BufferedReader(new InputStreamReader(frames, UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                LogFrame frame = Json.MAPPER.readValue(line, LogFrame.class);
                note(frame.note());
                if (!print(frame.bytes())) {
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
