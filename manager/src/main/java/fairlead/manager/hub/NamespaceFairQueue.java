package fairlead.manager.hub;

import fairlead.manager.core.effects.Effect;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;

/** Writes that wait to be sent. Namespaces take turns, so a burst in one of them does not delay the others. */
final class NamespaceFairQueue {
    /** In the order of their turns. A namespace with nothing to send is left out. */
    private final Map<String, Queue<Effect.Write>> byNamespace = new LinkedHashMap<>();

    void add(Effect.Write write) {
        byNamespace
                .computeIfAbsent(write.request().key().namespace(), first -> new ArrayDeque<>())
                .add(write);
    }

    boolean isEmpty() {
        return byNamespace.isEmpty();
    }

    Effect.Write remove() {
        String namespace = byNamespace.keySet().iterator().next();
        Queue<Effect.Write> writes = Objects.requireNonNull(byNamespace.remove(namespace));
        Effect.Write write = writes.remove();
        if (!writes.isEmpty()) {
            byNamespace.put(namespace, writes);
        }
        return write;
    }
}
