package fairlead.api.kube;

import tools.jackson.databind.node.ObjectNode;

/** What a watch saw. */
public sealed interface Change {
    ResourceType type();

    ObjectKey key();

    record Stored(ResourceType type, ObjectNode object) implements Change {
        @Override
        public ObjectKey key() {
            return ObjectKey.of(object);
        }
    }

    /** The object was deleted, or no longer matches the watch's selector. */
    record Deleted(ResourceType type, ObjectKey key, String uid) implements Change {}
}
