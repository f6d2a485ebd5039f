package fairlead.cli.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the page. They hold no data, and so need no token. */
final class Assets {
    private static final Pattern PATH = Pattern.compile("/[a-z-]+\\.([a-z]+)");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");

    record Asset(String type, String text) {}

    private Assets() {}

    /** Reads from the jar, and so blocks. */
    static Optional<Asset> at(String path) {
        Matcher file = PATH.matcher(path.equals("/") ? "/index.html" : path);
        String type = file.matches() ? TYPES.get(file.group(1)) : null;
        if (type == null) {
            return Optional.empty();
        }
        try (InputStream content = Assets.class.getResourceAsStream("page" + file.group())) {
            return content == null
                    ? Optional.empty()
                    : Optional.of(new Asset(type, new String(content.readAllBytes(), UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
