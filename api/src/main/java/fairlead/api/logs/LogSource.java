package fairlead.api.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Map;
import java.util.stream.Collectors;

/** One run of one container, and how to ask its API server for the log. */
public record LogSource(
        String pod, String podUid, String container, Map<String, String> parameters, Lines.Layout layout) {
    public String path(String namespace) {
        return "/api/v1/namespaces/%s/pods/%s/log?%s"
                .formatted(URLEncoder.encode(namespace, UTF_8), URLEncoder.encode(pod, UTF_8), query(parameters));
    }

    public static String query(Map<String, String> parameters) {
        return parameters.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
    }

    /** As in kubectl's prefix. */
    @Override
    public String toString() {
        return "pod/" + pod + "/" + container;
    }
}
