package fairlead.cli.client;

import fairlead.api.InvalidInputException;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Ends a command. The message is for the user: object, cause, remedy. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** In place of an HTTP code, for a request that got no response. */
    static final int UNANSWERED = -1;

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

    /** What the user is told of any exception. */
    public static CommandException of(Exception failure) {
        if (failure instanceof CommandException worded) {
            return worded;
        }
        return new CommandException(
                failure instanceof InvalidInputException
                        ? String.valueOf(failure.getMessage())
                        : "fairlead failed unexpectedly (%s). Please report this.".formatted(failure));
    }

    /** The result of a call, or nothing if the call fails in the way that is tolerated. */
    public static <T> Optional<T> unless(Predicate<CommandException> tolerated, Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (CommandException e) {
            if (tolerated.test(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public ExitCode exit() {
        return exit;
    }

    /** The HTTP code of the response behind this failure, or less than 1 if there was no response. */
    public int httpCode() {
        return httpCode;
    }

    /** Whether the object does not exist, although its type is served. */
    public boolean isNotFound() {
        return exit == ExitCode.NOT_FOUND;
    }

    public boolean isForbidden() {
        return httpCode == 403;
    }

    /** Whether the same request may well succeed later. */
    public boolean isTransient() {
        return httpCode == UNANSWERED || httpCode == 429 || httpCode >= 500;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
