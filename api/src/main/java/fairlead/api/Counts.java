package fairlead.api;

/** Numbers that users write in labels and annotations. */
public final class Counts {
    private Counts() {}

    /** Parses a positive 32-bit integer. The error message starts with {@code subject}. */
    public static int positive(String subject, String text) {
        long value = text.matches("\\+?[0-9]{1,18}") ? Long.parseLong(text) : 0;
        if (value < 1 || value > Integer.MAX_VALUE) {
            throw new InvalidInputException("%s is \"%s\". Use a whole number from 1 to %d."
                    .formatted(subject, Text.oneLine(text), Integer.MAX_VALUE));
        }
        return (int) value;
    }
}
