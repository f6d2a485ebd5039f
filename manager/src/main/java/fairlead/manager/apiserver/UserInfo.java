package fairlead.manager.apiserver;

import java.util.List;
import java.util.Map;

/** Whom the hub's API server has authenticated. The uid is empty if it did not say. */
public record UserInfo(String name, String uid, List<String> groups, Map<String, List<String>> extra) {}
