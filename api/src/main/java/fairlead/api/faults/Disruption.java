package fairlead.api.faults;

import fairlead.api.protocol.NodeFault;

/**
 * What a node or a pod shows of a fault.
 *
 * @param evidence the condition, taint or reason that shows it
 * @param since in epoch seconds
 */
public record Disruption(NodeFault.Cause cause, String evidence, long since) {}
