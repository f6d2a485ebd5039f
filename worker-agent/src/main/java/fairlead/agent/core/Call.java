package fairlead.agent.core;

import fairlead.api.Attempt;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;

/** A request made for an attempt. An attempt has at most one in flight, and one search of its events besides. */
public record Call(Attempt attempt, Request request) {
    boolean isSearch() {
        return request.type().equals(ResourceType.EVENT);
    }
}
