package fairlead.manager.webhook.rules;

import fairlead.api.Text;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** A webhook's answer to a request. */
public sealed interface Verdict {
    /** The object as it is to be stored, and warnings for its author. */
    record Allow(ObjectNode object, List<String> warnings) implements Verdict {}

    record Deny(String message) implements Verdict {}

    static Verdict allow(ObjectNode object) {
        return new Allow(object, List.of());
    }

    /** The message may quote a user's text, so it is cut to one line. */
    static Verdict deny(String message) {
        return new Deny(Text.oneLine(message));
    }

    /** Applies a further rule, unless the request is denied already. */
    default Verdict andThen(Function<Allow, Verdict> rule) {
        return this instanceof Allow allow ? rule.apply(allow) : this;
    }
}
