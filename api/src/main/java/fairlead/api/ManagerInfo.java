package fairlead.api;

import java.util.Map;

/**
 * The manager's flags that the CLI needs. The leader stores them in the annotations of its mutating webhook
 * configuration. Origin and URL are empty until a leader has done so.
 *
 * @param agentUrl where agents connect
 */
public record ManagerInfo(String namespace, String origin, String agentUrl) {
    private static final String NAMESPACE = Names.PREFIX + "namespace";
    private static final String ORIGIN = Names.ORIGIN_ANNOTATION;
    private static final String AGENT_URL = Names.PREFIX + "agent-url";

    public static ManagerInfo of(Map<String, String> annotations) {
        return new ManagerInfo(
                annotations.getOrDefault(NAMESPACE, Names.SYSTEM_NAMESPACE),
                annotations.getOrDefault(ORIGIN, ""),
                annotations.getOrDefault(AGENT_URL, ""));
    }

    public Map<String, String> annotations() {
        return Map.of(NAMESPACE, namespace, ORIGIN, origin, AGENT_URL, agentUrl);
    }
}
