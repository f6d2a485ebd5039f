package fairlead.api.kueue.conversion;

import tools.jackson.databind.node.ObjectNode;

/** How one kind differs between the versions. Both methods edit the object in place. */
interface Differences {
    /** From v1beta1 to v1beta2. */
    void upgrade(ObjectNode object);

    /** From v1beta2 to v1beta1. It must succeed for whatever is stored, or one object would fail a whole list. */
    void downgrade(ObjectNode object);
}
