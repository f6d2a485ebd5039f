package fairlead.agent.core;

import fairlead.api.Attempt;
import fairlead.api.kube.Request;

/** A request made for an attempt. An attempt has at most one in flight. */
public record Call(Attempt attempt, Request request) {}
