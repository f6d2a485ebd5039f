package fairlead.cli;

/** Ends a command. The message is for the user: object, cause, remedy. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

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

    /** The status of the answer behind this failure, or 0 if there was none. */
    public int httpCode() {
        return httpCode;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
