package fairlead.api;

/** Something a user wrote cannot be used. The message is for that user: object, cause, remedy. */
public final class InvalidInputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public InvalidInputException(String message) {
        super(message);
    }
}
