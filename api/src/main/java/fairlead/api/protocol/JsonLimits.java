package fairlead.api.protocol;

import fairlead.api.InvalidInputException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;

/**
 * Checks the size of JSON from the network before a tree is built, since three bytes of text can take eighty of heap.
 * An error never quotes the input, which may hold a job's secrets.
 */
public final class JsonLimits {
    public static final int MAX_DEPTH = 128;

    /** Less than {@link #MAX_DEPTH}, or the Assign message for a job would end its worker's session. */
    public static final int MAX_JOB_DEPTH = 100;

    /** Each name, value and bracket is a token. A node with 150 labels has about 350. */
    public static final int MAX_TOKENS = 4_000_000;

    /** More than a whole Kubernetes object. */
    public static final int MAX_STRING_LENGTH = 4 << 20;

    private static final JsonFactory SCANNER = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_STRING_LENGTH)
                    .build())
            .build();

    private JsonLimits() {}

    /** Returns the number of tokens. Each refusal is a sentence that starts with {@code subject}. */
    public static int check(String json, String subject) {
        int tokens = 0;
        int depth = 0;
        try (JsonParser parser = SCANNER.createParser(ObjectReadContext.empty(), json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (depth > MAX_DEPTH) {
                    throw past(subject, MAX_DEPTH + " levels of nesting");
                }
                if (++tokens > MAX_TOKENS) {
                    throw past(subject, MAX_TOKENS + " JSON tokens");
                }
                if (token == JsonToken.VALUE_STRING && parser.getStringLength() > MAX_STRING_LENGTH) {
                    throw tooLong(subject);
                }
            }
            return tokens;
        } catch (StreamConstraintsException e) {
            throw tooLong(subject);
        } catch (JacksonException e) {
            throw new InvalidInputException("%s that is not JSON, after %d tokens.".formatted(subject, tokens));
        }
    }

    public static void checkJob(JsonNode job) {
        if (depth(job) > MAX_JOB_DEPTH) {
            throw new InvalidInputException("It nests more than %d levels deep. Flatten it.".formatted(MAX_JOB_DEPTH));
        }
    }

    private static int depth(JsonNode node) {
        int deepest = 0;
        for (JsonNode child : node) {
            deepest = Math.max(deepest, depth(child));
        }
        return node.isContainer() ? deepest + 1 : 0;
    }

    private static InvalidInputException tooLong(String subject) {
        return past(
                subject,
                "%d characters in a string, %d in a name or %d in a number"
                        .formatted(
                                MAX_STRING_LENGTH,
                                StreamReadConstraints.DEFAULT_MAX_NAME_LEN,
                                StreamReadConstraints.DEFAULT_MAX_NUM_LEN));
    }

    private static InvalidInputException past(String subject, String limit) {
        return new InvalidInputException("%s past the limit of %s. See docs/security.md.".formatted(subject, limit));
    }
}
