package fairlead.cli.client;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;

/** Ends a command. The message is for the user: object, cause, remedy. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** In place of a status, for a request that got none. */
    static final int UNANSWERED = -1;

    private static final int TOO_MANY_REQUESTS = 429;

    private final ExitCode exit;
    private final int httpCode;

    public CommandException(String message) {
        this(ExitCode.FAILED, message);
    }

    public CommandException(ExitCode exit, String message) {
        this(exit, 0, message);
    }

    CommandException(ExitCode exit, int httpCode, String message) {
        super(message);
        this.exit = exit;
        this.httpCode = httpCode;
    }

    public ExitCode exit() {
        return exit;
    }

    /** The status of the answer behind this failure, or less than 1 if there was none. */
    public int httpCode() {
        return httpCode;
    }

    /** Whether the same request may well succeed later. */
    public boolean isTransient() {
        return httpCode == UNANSWERED || httpCode == TOO_MANY_REQUESTS || httpCode >= HTTP_INTERNAL_ERROR;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
