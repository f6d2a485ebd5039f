package fairlead.cli.command.logs;

import fairlead.cli.output.Terminal;
import java.io.PrintStream;
import java.io.PrintWriter;

/** A pod's bytes go to standard output as they are, and Fairlead's notes to standard error. Thread-safe. */
record LogPrinter(PrintStream out, PrintWriter err) {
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
}
