package fairlead.sandbox.host;

/** How a command ended, and what it printed. */
public record CommandResult(String command, int exitCode, String out, String err) {
    /** The standard output of a command that succeeded. */
    public String orThrow() {
        if (exitCode != 0) {
            throw new SandboxException(
                    "`%s` ended with code %d:%n%s".formatted(command, exitCode, (out + err).strip()));
        }
        return out;
    }
}
