package fairlead.api.protocol;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import tools.jackson.core.JacksonException;

/** How messages travel: one JSON text each, on a WebSocket. */
public final class Wire {
    /** The agent dials this path, followed by its cluster's name, with its token as a bearer token. */
    public static final String PATH = "/v1/agents/";

    public static final int MAX_MESSAGE_BYTES = 64 << 20;

    private Wire() {}

    public static String encode(Message message) {
        return Json.MAPPER.writeValueAsString(message);
    }

    public static Message decode(String text) {
        try {
            Message message = Json.MAPPER.readValue(text, Message.class);
            if (message == null) {
                throw new InvalidInputException("The peer sent null in place of a message.");
            }
            return message;
        } catch (JacksonException e) {
            throw new InvalidInputException(
                    "The peer sent a malformed message: " + Text.oneLine(e.getOriginalMessage()));
        }
    }
}
