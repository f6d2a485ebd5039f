package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import java.util.List;

/** A cluster's nodes as they will be once every pod that has been sent there is bound. */
record Room(String cluster, List<NodeRoom> nodes) {}
