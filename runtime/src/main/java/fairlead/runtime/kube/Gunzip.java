package fairlead.runtime.kube;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Inflates a gzip body piece by piece, as it is read; Vert.x would inflate all that has arrived at once. The checksum is
 * skipped: TLS detects damage, and the parser truncation.
 */
final class Gunzip implements Consumer<byte[]>, AutoCloseable {
    private static final int HEADER_BYTES = 10;
    private static final int FLAGS_AT = 3;

    private final Inflater inflater = new Inflater(true);
    private final byte[] buffer = new byte[32 << 10];
    private final Consumer<byte[]> onPiece;
    private int headerRead;

    Gunzip(Consumer<byte[]> onPiece) {
        this.onPiece = onPiece;
    }

    @Override
    public void accept(byte[] piece) {
        int from = 0;
        for (; headerRead < HEADER_BYTES && from < piece.length; headerRead++, from++) {
            // A flag announces a file's name or the like, which HTTP servers do not send.
            if (headerRead == FLAGS_AT && piece[from] != 0) {
                throw new IllegalArgumentException("the answer has an unusual gzip header");
            }
        }
        inflater.setInput(piece, from, piece.length - from);
        try {
            for (int length = inflater.inflate(buffer); length > 0; length = inflater.inflate(buffer)) {
                onPiece.accept(Arrays.copyOf(buffer, length));
            }
        } catch (DataFormatException e) {
            throw new IllegalArgumentException("the answer is not valid gzip", e);
        }
    }

    @Override
    public void close() {
        inflater.end();
    }
}
