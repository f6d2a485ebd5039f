package fairlead.bench.scale;

import fairlead.api.Names;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.host.SandboxException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Creates the requested number of the mix's Jobs on the hub, a few at a time. Use from one Vert.x context. */
final class Submitter {
    private static final int AT_A_TIME = 8;

    private final KubeClient hub;
    private final JobMix mix;
    private final Consumer<RuntimeException> onFailure;
    private int wanted;
    private int inFlight;
    private @Nullable String priorityClass;

    Submitter(KubeClient hub, JobMix mix, Consumer<RuntimeException> onFailure) {
        this.hub = hub;
        this.mix = mix;
        this.onFailure = onFailure;
    }

    /** From now on, every job gets this priority class. */
    void usePriorityClass(String name) {
        priorityClass = name;
    }

    void submit(int jobs) {
        wanted += jobs;
        while (wanted > 0 && inFlight < AT_A_TIME) {
            wanted--;
            inFlight++;
            ObjectNode job = mix.next();
            if (priorityClass != null) {
                job.withObject("/metadata/labels").put(Names.PRIORITY_CLASS_LABEL, priorityClass);
            }
            Request create = Request.create(JobMix.KIND.type(), job);
            hub.send(create, Duration.ofMinutes(1)).onSuccess(reply -> {
                inFlight--;
                if (reply instanceof Reply.Ok) {
                    submit(0);
                } else {
                    onFailure.accept(new SandboxException("Could not %s: %s".formatted(create, reply.error())));
                }
            });
        }
    }
}
