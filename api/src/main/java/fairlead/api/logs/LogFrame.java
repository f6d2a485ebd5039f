package fairlead.api.logs;

import com.fasterxml.jackson.annotation.JsonInclude;
import fairlead.api.Problem;
import fairlead.api.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One piece of a job's log, from the agent through the manager to the CLI. A pod's output and Fairlead's notes are
 * separate fields, so that a pod cannot forge a note.
 *
 * @param source the container whose output starts here, as {@code pod/NAME/CONTAINER}
 * @param data what a pod printed, in Base64, since it need not be text
 * @param note a remark for the reader
 * @param end why the log ends here; a log that stops without one is cut short
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record LogFrame(
        String source, String data, String note, @Nullable Problem end) {
    /** The query parameter that asks for a log as these frames, one JSON text a line. */
    public static final String PARAMETER = "framed";

    public static final int MAX_BYTES = 16 << 10;
    public static final LogFrame KEEP_ALIVE = new LogFrame("", "", "", null);
    public static final Problem COMPLETE = new Problem("Complete", "");

    /** A fixed cost, so that empty frames use up credit too. */
    private static final int OVERHEAD = 64;

    public LogFrame {
        source = Text.oneLine(Objects.requireNonNullElse(source, ""));
        data = Objects.requireNonNullElse(data, "");
        note = Text.oneLine(Objects.requireNonNullElse(note, ""));
        // Decoding also throws on malformed Base64, so the receiver of a frame need not check.
        if (Base64.getDecoder().decode(data).length > MAX_BYTES) {
            throw new IllegalArgumentException("a frame holds at most " + MAX_BYTES + " bytes");
        }
    }

    public static List<LogFrame> of(byte[] bytes) {
        List<LogFrame> frames = new ArrayList<>();
        for (int from = 0; from < bytes.length; from += MAX_BYTES) {
            byte[] part = Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + MAX_BYTES));
            frames.add(new LogFrame("", Base64.getEncoder().encodeToString(part), "", null));
        }
        return frames;
    }

    public static LogFrame opening(LogSource source) {
        return new LogFrame(source.toString(), "", "", null);
    }

    public static LogFrame ofNote(String note) {
        return new LogFrame("", "", note, null);
    }

    public static LogFrame ending(Problem why) {
        return new LogFrame("", "", "", why);
    }

    public byte[] bytes() {
        return Base64.getDecoder().decode(data);
    }

    /** The flow-control credit that this frame uses up. */
    public int cost() {
        return OVERHEAD + source.length() + data.length() + note.length();
    }
}
