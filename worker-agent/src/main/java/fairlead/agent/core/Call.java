package fairlead.agent.core;

import fairlead.api.Attempt;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;

/** A request made for an attempt. An attempt has at most one in flight, besides one search for why its pods do not start. */
public record Call(Attempt attempt, Request request) {
    boolean isEventList() {
        return request.type().equals(ResourceType.EVENT) || request.type().equals(ResourceType.SECRET);
    }
}
