package fairlead.api;

import java.util.Objects;

/** Why something waits or was refused: a stable reason for programs, and object, cause and remedy for people. */
public record Problem(String reason, String message) {
    public Problem {
        Objects.requireNonNull(reason, "reason");
        message = Text.oneLine(message);
    }
}
