package fairlead.manager.webhook;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** A webhook's answer to a request. */
public sealed interface Verdict {
    /** The object as it is to be stored, and what its author should know. */
    record Allow(ObjectNode object, List<String> warnings) implements Verdict {}

    record Deny(String message) implements Verdict {}
}
