package fairlead.api.kube;

import tools.jackson.databind.node.ObjectNode;

/** What became of a request. */
public sealed interface Reply {
    record Ok(ObjectNode body) implements Reply {}

    /** The server said no, and changed nothing. */
    record Refused(int code, String message) implements Reply {}

    /** No clear answer came. A write may have been applied, or may still be until its timeout passes. */
    record Unknown(String message) implements Reply {}

    default boolean isNotFound() {
        return this instanceof Refused refused && refused.code() == 404;
    }

    default boolean isConflict() {
        return this instanceof Refused refused && refused.code() == 409;
    }

    /** What went wrong; empty if nothing did. */
    default String error() {
        if (this instanceof Refused refused) {
            return refused.message();
        }
        return this instanceof Unknown unknown ? unknown.message() : "";
    }
}
