package fairlead.api.kinds;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The other objects on the hub that a job's pod sets may depend on. */
public interface ReferencedObjects {
    ReferencedObjects NONE = (type, key) -> Optional.empty();

    Optional<ObjectNode> get(ResourceType type, ObjectKey key);
}
