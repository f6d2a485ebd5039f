package fairlead.runtime.kube;

import fairlead.runtime.limits.RuntimeLimits;
import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;

/**
 * Cuts objects out of JSON that arrives in pieces, so that a list of any length takes the memory of one item. It only
 * counts brackets: whether an object is well formed is for its parser to say.
 */
final class JsonSplitter {

    private final int itemDepth;
    private final Consumer<byte[]> onItem;
    private final ByteArrayOutputStream envelope = new ByteArrayOutputStream();
    private ByteArrayOutputStream item = new ByteArrayOutputStream(0);
    private int depth;
    private boolean amongItems;
    private boolean inString;
    private boolean escaped;

    private JsonSplitter(int itemDepth, Consumer<byte[]> onItem) {
        this.itemDepth = itemDepth;
        this.onItem = onItem;
        this.amongItems = itemDepth == 0;
    }

    /** For objects that follow one another, as the events of a watch do. */
    static JsonSplitter ofSequence(Consumer<byte[]> onItem) {
        return new JsonSplitter(0, onItem);
    }

    /** For one object whose only array holds the items. */
    static JsonSplitter ofList(Consumer<byte[]> onItem) {
        return new JsonSplitter(2, onItem);
    }

    void feed(byte[] piece) {
        for (int at = 0; at < piece.length; ) {
            at = amongItems && depth > itemDepth ? readItem(piece, at) : readEnvelope(piece, at);
        }
        if (item.size() + envelope.size() > RuntimeLimits.MAX_OBJECT_BYTES) {
            throw new IllegalArgumentException("the answer holds an object of more than 32 MiB");
        }
    }

    /** What has been read of a list, without its items. */
    byte[] envelope() {
        return envelope.toByteArray();
    }

    private int readEnvelope(byte[] piece, int at) {
        byte next = piece[at];
        int nesting = nesting(next);
        depth += nesting;
        if (amongItems && nesting > 0) {
            item.write(next);
            return at + 1;
        }
        if (!amongItems || nesting < 0) {
            envelope.write(next);
            amongItems = nesting > 0 && next == '[' && depth == itemDepth;
        }
        return at + 1;
    }

    private int readItem(byte[] piece, int from) {
        int at = from;
        while (at < piece.length && depth > itemDepth) {
            // Most bytes are within strings, and this loop passes them without touching a field.
            if (inString && !escaped) {
                while (at < piece.length - 1 && piece[at] != '"' && piece[at] != '\\') {
                    at++;
                }
            }
            depth += nesting(piece[at++]);
        }
        item.write(piece, from, at - from);
        if (depth == itemDepth) {
            byte[] whole = item.toByteArray();
            // A new buffer, so that a single huge object does not keep its memory for good.
            item = new ByteArrayOutputStream(0);
            onItem.accept(whole);
        }
        return at;
    }

    /** 1 for an opening bracket, -1 for a closing bracket. No byte of a multi-byte UTF-8 character looks like either. */
    private int nesting(byte next) {
        if (inString) {
            inString = escaped || next != '"';
            escaped = !escaped && next == '\\';
            return 0;
        }
        inString = next == '"';
        return next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
    }
}
