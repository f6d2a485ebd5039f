package fairlead.api;

import java.util.Map;

/**
 * What a client cannot otherwise learn of a manager's flags. The leader notes it in the annotations of its webhook
 * configuration, beside the CA.
 *
 * @param agentUrl where agents dial; empty, as the origin is, if the manager is too old to say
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
