package fairlead.cli.command.doctor;

import java.util.Locale;

/** One result of a check. Unless it is OK, its remedy or else its message says what to do. */
record Finding(Level level, String message, String remedy) {
    enum Level {
        OK,
        SKIPPED,
        WARNING,
        PROBLEM;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding ok(String message) {
        return new Finding(Level.OK, message, "");
    }

    static Finding warning(String message, String remedy) {
        return new Finding(Level.WARNING, message, remedy);
    }

    static Finding problem(String message, String remedy) {
        return new Finding(Level.PROBLEM, message, remedy);
    }
}
