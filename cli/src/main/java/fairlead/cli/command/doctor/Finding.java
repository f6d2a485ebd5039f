package fairlead.cli.command.doctor;

import java.util.Locale;

/** One thing that a check saw. All but a good one say what to do, in the remedy or in a message that brings its own. */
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
