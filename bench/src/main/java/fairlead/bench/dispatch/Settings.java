package fairlead.bench.dispatch;

import fairlead.api.Counts;
import fairlead.sandbox.host.SandboxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/** The variables of {@code make bench}, which arrive as system properties. */
record Settings(int workers, int jobs, Duration warmUp, int seed, Optional<KueueDispatcher> kueue, Pattern only) {
    static Settings fromProperties() {
        return new Settings(
                number("WORKERS"),
                number("BURST"),
                Duration.ofSeconds(number("WARM_UP")),
                number("SEED"),
                kueue(text("KUEUE"), text("KUEUE_MANIFESTS")),
                Pattern.compile(text("ONLY"), Pattern.CASE_INSENSITIVE));
    }

    boolean includes(String benchmark, Dispatcher dispatcher) {
        return only.matcher(benchmark + " " + dispatcher.name()).find();
    }

    private static Optional<KueueDispatcher> kueue(String binary, String manifests) {
        if (binary.isEmpty() && manifests.isEmpty()) {
            return Optional.empty();
        }
        if (!Files.isRegularFile(Path.of(binary)) || !Files.isExecutable(Path.of(binary))) {
            throw new SandboxException(
                    "KUEUE is \"%s\", which is no program. Give the path of Kueue's manager.".formatted(binary));
        }
        if (!Files.isRegularFile(Path.of(manifests))) {
            throw new SandboxException(
                    "KUEUE_MANIFESTS is \"%s\", which is no file. Give the manifests.yaml of that release."
                            .formatted(manifests));
        }
        return Optional.of(new KueueDispatcher(
                Path.of(binary).toAbsolutePath(), Path.of(manifests).toAbsolutePath(), ""));
    }

    private static int number(String variable) {
        return Counts.positive(variable, text(variable));
    }

    private static String text(String variable) {
        return System.getProperty("fairlead.bench." + variable, "");
    }
}
