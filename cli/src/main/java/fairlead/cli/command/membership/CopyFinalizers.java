package fairlead.cli.command.membership;

import fairlead.api.Names;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Finalizers;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.command.Invocation;
import fairlead.runtime.kube.ApiPath;
import java.util.ArrayList;
import java.util.List;

/** The copies that still have Fairlead's finalizer on a worker that has left, where no agent will take it off. */
record CopyFinalizers(ClusterClient worker, Invocation invocation) {
    /** Takes the finalizer off this hub's copies of the built-in kinds, and returns how many had it. */
    int release(String origin, boolean dryRun) {
        int released = 0;
        for (JobKind kind : JobKinds.BUILT_IN.all()) {
            ResourceType type = kind.type();
            for (Meta copy : held(type, origin)) {
                if (!dryRun) {
                    Request release = Request.patch(type, copy, Finalizers.removing(copy, Names.RESULT_FINALIZER));
                    worker.mergePatch(ApiPath.of(type, copy.key()), release.body());
                }
                invocation.say(
                        "worker: %s %s released%s".formatted(type.kind(), copy.key(), dryRun ? " (dry run)" : ""));
                released++;
            }
        }
        return released;
    }

    private List<Meta> held(ResourceType type, String origin) {
        List<Meta> copies = new ArrayList<>();
        if (worker.served(type.group(), type.version()).contains(type)) {
            worker.forEachMetadata(
                    ApiPath.of(type).with("labelSelector", Names.ORIGIN_LABEL + "=" + origin),
                    copy -> copies.add(Meta.of(copy)));
        }
        copies.removeIf(copy -> !copy.finalizers().contains(Names.RESULT_FINALIZER));
        return copies;
    }
}
