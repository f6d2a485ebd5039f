package fairlead.api;

import java.util.Objects;

/** Why something waits or was refused: a stable reason for programs, and object, cause and remedy for people. */
public record Problem(String reason, String message) {
    public Problem {
        Objects.requireNonNull(reason, "reason");
        message = Text.oneLine(message);
    }

    /** Carries a problem through a failed future. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final transient Problem problem;

        public Failure(Problem problem) {
            super(problem.message());
            this.problem = problem;
        }

        public Problem problem() {
            return problem;
        }
    }
}
