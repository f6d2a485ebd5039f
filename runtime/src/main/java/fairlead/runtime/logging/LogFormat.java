package fairlead.runtime.logging;

import java.util.Locale;

/** How the whole process writes its log. */
public enum LogFormat {
    TEXT,
    JSON;

    private static volatile LogFormat current = TEXT;

    /** Call before any class asks for a logger. The format can be chosen later, once the flags are read. */
    public static void install() {
        System.setProperty("slf4j.provider", LogProvider.class.getName());
        // SLF4J would announce the provider, in a line of its own format.
        System.setProperty("slf4j.internal.verbosity", "WARN");
    }

    public static LogFormat current() {
        return current;
    }

    public void use() {
        current = this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
