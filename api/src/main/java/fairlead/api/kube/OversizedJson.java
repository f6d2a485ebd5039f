package fairlead.api.kube;

import java.util.function.Function;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.ByteArrayBuilder;

/**
 * A schemaless field can hold deeper nesting and longer names than the JSON parser accepts, and one such object would
 * fail every list that contains it. This class drops those parts. The webhook refuses jobs that have any.
 */
public final class OversizedJson {
    private static final int KEPT_DEPTH = 200;

    /** An API server stores 10,000 levels, and a list adds a few. */
    private static final JsonFactory LENIENT = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(20_000)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .build();

    private OversizedJson() {}

    /** Reads an API server's answer, and trims it only if it exceeds the parser's limits. */
    public static <T> T read(byte[] json, Function<byte[], T> reader) {
        try {
            return reader.apply(json);
        } catch (RuntimeException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof StreamConstraintsException) {
                    return reader.apply(trim(json));
                }
            }
            throw failure;
        }
    }

    private static byte[] trim(byte[] json) {
        ByteArrayBuilder kept = new ByteArrayBuilder();
        try (JsonParser parser = LENIENT.createParser(ObjectReadContext.empty(), json);
                JsonGenerator out = LENIENT.createGenerator(ObjectWriteContext.empty(), kept)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.PROPERTY_NAME && isTooLong(parser.currentName())) {
                    parser.nextToken();
                    parser.skipChildren();
                } else if (token.isStructStart() && parser.streamReadContext().getNestingDepth() > KEPT_DEPTH) {
                    parser.skipChildren();
                    out.writeNull();
                } else {
                    out.copyCurrentEventExact(parser);
                }
            }
        }
        return kept.toByteArray();
    }

    /** The parser's limit is in bytes, and a character takes up to three. */
    private static boolean isTooLong(String name) {
        return name.length() > StreamReadConstraints.DEFAULT_MAX_NAME_LEN / 3;
    }
}
