package fairlead.manager.lifecycle.step;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.QueueCatalog;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * Carries a priority class's new value to its Workloads, waiting or admitted. A Workload notes the value that it last
 * took from its class, so a priority that an administrator has set stands until the class changes.
 */
public final class ClassPriority {
    static final String ANNOTATION = Names.PREFIX + "class-priority";

    private ClassPriority() {}

    /** Sets priority, class and note in a new Workload, or in a patch. */
    static void set(ObjectNode workload, Priority priority) {
        ObjectNode spec = workload.withObjectProperty("spec").put("priority", priority.value());
        if (priority.source() != null) {
            spec.set("priorityClassRef", Json.tree(priority.source()));
            note(workload, priority);
        }
    }

    public static Optional<Step.Write> follow(HubWorkload workload, QueueCatalog catalog) {
        if (!workload.isOurs() || workload.isFinished() || workload.meta().deleting() || !workload.hasFinalizer()) {
            return Optional.empty();
        }
        String noted = workload.meta().annotations().get(ANNOTATION);
        return Optional.ofNullable(workload.spec().priorityClassRef())
                .flatMap(source -> catalog.priorityOf(source).found())
                .filter(current -> !Integer.toString(current.value()).equals(noted))
                .map(current -> {
                    ObjectNode patch = Json.object();
                    // Without a note, a priority that differs from the class's may have been set by hand.
                    if (noted != null) {
                        patch.putObject("spec").put("priority", current.value());
                    }
                    note(patch, current);
                    return WorkloadWrites.patch(workload, patch).about(Step.Topic.PRIORITY);
                });
    }

    private static void note(ObjectNode workload, Priority priority) {
        workload.withObject("/metadata/annotations").put(ANNOTATION, Integer.toString(priority.value()));
    }
}
