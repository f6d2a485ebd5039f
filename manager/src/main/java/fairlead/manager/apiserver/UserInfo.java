package fairlead.manager.apiserver;

import java.util.List;
import java.util.Map;

/** The user whom the hub's API server has authenticated. The uid is empty if the server sent none. */
public record UserInfo(String name, String uid, List<String> groups, Map<String, List<String>> extra) {}
