package fairlead.api.logs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Cuts one container's log into lines, so that several logs can be interleaved. It never decodes the bytes. */
public final class LineBuffer {
    /** A longer line is split, so that a pod that prints no newline cannot fill the memory. */
    public static final int MAX_LENGTH = 64 << 10;

    public enum Layout {
        /** For a single source: bytes pass through as they arrive. */
        RAW,
        /** For several sources: only whole lines pass. */
        WHOLE,
        PREFIXED
    }

    private final boolean raw;
    private final String prefix;
    /** In Latin-1, which has one character for each byte. */
    private final StringBuilder unfinished = new StringBuilder();

    public LineBuffer(LogSource source) {
        this(source.toString(), source.layout());
    }

    public LineBuffer(String source, Layout layout) {
        raw = layout == Layout.RAW;
        prefix = layout == Layout.PREFIXED ? "[" + source + "] " : "";
    }

    /** Returns what can be passed on now. */
    public byte[] take(byte[] bytes) {
        if (raw) {
            return bytes;
        }
        StringBuilder ready = new StringBuilder();
        for (byte next : bytes) {
            if (next == '\n' || unfinished.length() == MAX_LENGTH) {
                ready.append(prefix).append(unfinished).append('\n');
                unfinished.setLength(0);
            }
            if (next != '\n') {
                unfinished.append((char) Byte.toUnsignedInt(next));
            }
        }
        return ready.toString().getBytes(ISO_8859_1);
    }

    /** Returns a last line that had no newline. */
    public byte[] rest() {
        return take(unfinished.isEmpty() ? new byte[0] : new byte[] {'\n'});
    }
}
