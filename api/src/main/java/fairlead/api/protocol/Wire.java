package fairlead.api.protocol;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;

/** How messages travel: one JSON text each, on a WebSocket. */
public final class Wire {
    /** The agent dials this path, followed by its cluster's name, with its token as a bearer token. */
    public static final String PATH = "/v1/agents/";

    public static final int MAX_MESSAGE_BYTES = 64 << 20;

    /** A manager of release e2c754d asks for logs only from an agent that has sent this. Later managers ignore it. */
    public static final String LOGS_OFFER = "{\"type\":\"Offers\",\"features\":[\"logs\"]}";

    /** No protocol version may change these two fields, so that any two releases can detect a mismatch. */
    record Envelope(String type, int version) {}

    private Wire() {}

    public static String encode(Message message) {
        return Json.MAPPER.writeValueAsString(message);
    }

    /** Reads a Hello of another version even if its other fields differ. An error never quotes the input. */
    public static Message decode(String text) {
        JsonLimits.check(text, "The peer sent a message");
        try {
            Message message = Json.MAPPER.readValue(text, Message.class);
            if (message == null) {
                throw new InvalidInputException("The peer sent null in place of a message.");
            }
            return message;
        } catch (JacksonException e) {
            return foreignHello(text).orElseThrow(() -> malformed(e));
        }
    }

    private static Optional<Message> foreignHello(String text) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(text, Envelope.class))
                    .filter(envelope -> "Hello".equals(envelope.type()) && envelope.version() != Message.VERSION)
                    .map(envelope -> new Message.Hello(envelope.version(), "", "", "", ""));
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    /** Names only the protocol's own fields, because map keys and Jackson's message contain the sender's text. */
    private static InvalidInputException malformed(JacksonException e) {
        String field = e.getPath().stream()
                .filter(step -> step.from() instanceof Class<?> owner && owner.isRecord())
                .map(JacksonException.Reference::getPropertyName)
                .collect(Collectors.joining("."));
        return new InvalidInputException("The peer sent a malformed message: a field is missing or of the wrong type%s."
                .formatted(field.isEmpty() ? "" : " at " + field));
    }
}
