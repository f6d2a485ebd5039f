package fairlead.runtime.logging;

import java.util.Locale;

/** How the whole process writes its log. */
public enum LogFormat {
    TEXT,
    JSON;

    private static volatile LogFormat current = TEXT;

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
