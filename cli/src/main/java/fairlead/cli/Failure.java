package fairlead.cli;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;

/** Ends a command. The message is for the user: object, cause, remedy. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** In place of a status, for a request that got none. */
    static final int UNANSWERED = -1;

    private static final int TOO_MANY_REQUESTS = 429;

    private final Exit exit;
    private final int httpCode;

    public Failure(String message) {
        this(Exit.FAILED, message);
    }

    public Failure(Exit exit, String message) {
        this(exit, 0, message);
    }

    Failure(Exit exit, int httpCode, String message) {
        super(message);
        this.exit = exit;
        this.httpCode = httpCode;
    }

    public Exit exit() {
        return exit;
    }

    /** The status of the answer behind this failure, or less than 1 if there was none. */
    public int httpCode() {
        return httpCode;
    }

    /** Whether the same request may well succeed later. */
    public boolean isPassing() {
        return httpCode == UNANSWERED || httpCode == TOO_MANY_REQUESTS || httpCode >= HTTP_INTERNAL_ERROR;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
