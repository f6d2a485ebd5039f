package fairlead.api.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Lays out the bytes of one container so that they can be mixed with those of others. It never decodes them. */
public final class Lines {
    /** A longer line is broken, so that a pod without newlines takes neither all memory nor all turns. */
    public static final int MAX_LENGTH = 64 << 10;

    public enum Layout {
        /** The only source: its bytes pass as they come. */
        RAW,
        /** One of several, so only whole lines pass. */
        WHOLE,
        PREFIXED
    }

    private final boolean raw;
    private final byte[] prefix;
    private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();

    public Lines(LogSource source) {
        this(source.toString(), source.layout());
    }

    public Lines(String source, Layout layout) {
        raw = layout == Layout.RAW;
        prefix = (layout == Layout.PREFIXED ? "[" + source + "] " : "").getBytes(UTF_8);
    }

    /** Returns what can be passed on now. */
    public byte[] take(byte[] bytes) {
        if (raw) {
            return bytes;
        }
        ByteArrayOutputStream ready = new ByteArrayOutputStream();
        for (byte next : bytes) {
            if (next == '\n' || unfinished.size() == MAX_LENGTH) {
                endLine(ready);
            }
            if (next != '\n') {
                unfinished.write(next);
            }
        }
        return ready.toByteArray();
    }

    /** Returns a last line that had no newline. */
    public byte[] rest() {
        ByteArrayOutputStream ready = new ByteArrayOutputStream();
        if (unfinished.size() > 0) {
            endLine(ready);
        }
        return ready.toByteArray();
    }

    private void endLine(ByteArrayOutputStream ready) {
        ready.writeBytes(prefix);
        ready.writeBytes(unfinished.toByteArray());
        ready.write('\n');
        unfinished.reset();
    }
}
