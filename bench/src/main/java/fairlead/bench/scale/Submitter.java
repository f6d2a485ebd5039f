package fairlead.bench.scale;

import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.runtime.kube.KubeClient;
import fairlead.sandbox.host.SandboxException;
import java.time.Duration;
import java.util.function.Consumer;

/** Creates the mix's Jobs on the hub, a few at a time, for as long as some are wanted. Use from one Vert.x context. */
final class Submitter {
    private static final int AT_A_TIME = 8;

    private final KubeClient hub;
    private final JobMix mix;
    private final Consumer<RuntimeException> onFailure;
    private int wanted;
    private int inFlight;

    Submitter(KubeClient hub, JobMix mix, Consumer<RuntimeException> onFailure) {
        this.hub = hub;
        this.mix = mix;
        this.onFailure = onFailure;
    }

    void submit(int jobs) {
        wanted += jobs;
        while (wanted > 0 && inFlight < AT_A_TIME) {
            wanted--;
            inFlight++;
            Request create = Request.create(JobMix.KIND.type(), mix.next());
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
