package fairlead.cli.command.queues;

import static java.util.stream.Collectors.joining;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.Manifest;
import fairlead.cli.command.Subcommand;
import fairlead.cli.output.OutputOption;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "init", description = "Makes a first queue over all workers, with their capacity as its quota.")
public final class InitCommand extends Subcommand implements Runnable {
    @Option(names = "--queue", paramLabel = "NAME", description = "The LocalQueue, which jobs name. Default: batch.")
    private String localQueue = "batch";

    @Option(names = "--cluster-queue", paramLabel = "NAME", description = "The ClusterQueue. Default: fleet.")
    private String clusterQueue = "fleet";

    @Option(
            names = "--resize",
            description = "If the queue exists, set its quota and clusters to those of the fleet now.")
    private boolean resize;

    @Option(names = "--dry-run", description = "Print the manifests, and change nothing. -o does that too.")
    private boolean dryRun;

    @Mixin
    private final OutputOption output = new OutputOption();

    @Override
    public void run() {
        List<JsonNode> workers = invocation.workers().all();
        var starter = new StarterQueue(clusterQueue, new ObjectKey(invocation.namespace(), localQueue), workers);
        if (starter.capacity().equals(Resources.NONE)) {
            throw new CommandException("no worker has reported a node, so there is nothing to size a queue by."
                    + " Add one with \"fairlead join\", or see \"fairlead clusters\".");
        }
        workers.stream()
                .filter(worker -> !Conditions.of(worker.path("status")).isTrue("Ready"))
                .forEach(worker -> invocation.warn("cluster %s is not Ready, so its nodes are not counted."
                        .formatted(ObjectKey.of(worker).name())));
        List<Manifest> manifests = starter.manifests();
        if (dryRun || output.format().isData()) {
            output.format()
                    .printAll(
                            invocation.out(),
                            manifests.stream().map(Manifest::object).toList());
            return;
        }
        // Everything is read and tried first, so that a refusal leaves nothing half made.
        List<Runnable> steps = manifests.stream().map(this::plan).toList();
        steps.forEach(Runnable::run);
        invocation.say("To queue a job in namespace %s, label it %s=%s. The namespace must exist on the workers too."
                .formatted(invocation.namespace(), Names.QUEUE_LABEL, localQueue));
    }

    private Runnable plan(Manifest wanted) {
        Optional<JsonNode> stored = hub().find(wanted.path());
        if (stored.isEmpty()) {
            hub().post(wanted.collection().with("dryRun", "All"), wanted.object());
            return () -> {
                hub().post(wanted.collection(), wanted.object());
                invocation.say(wanted + " created" + quota(wanted));
            };
        }
        if (wanted.is(HubTypes.LOCAL_QUEUE)
                && !stored.get().at("/spec/clusterQueue").equals(wanted.object().at("/spec/clusterQueue"))) {
            throw new CommandException("LocalQueue %s exists, and leads to ClusterQueue %s. Give --queue another name."
                    .formatted(wanted.key(), Json.text(stored.get().at("/spec/clusterQueue"))));
        }
        Optional<ObjectNode> patch = resize ? resizing(wanted, stored.get()) : Optional.empty();
        return () -> {
            patch.ifPresent(change -> hub().mergePatch(wanted.path(), change));
            invocation.say(wanted + (patch.isPresent() ? " resized" + quota(wanted) : " exists, and is left as it is"));
        };
    }

    private static Optional<ObjectNode> resizing(Manifest wanted, JsonNode stored) {
        ObjectNode patch = Json.object();
        // With the resourceVersion the patch fails if someone has edited the object since it was read.
        patch.putObject("metadata").put("resourceVersion", Meta.of(stored).resourceVersion());
        if (wanted.is(HubTypes.CLUSTER_QUEUE)) {
            patch.putObject("spec").set("resourceGroups", resizedGroups(wanted, stored));
            return Optional.of(patch);
        }
        boolean selectsAll = "".equals(Meta.of(stored).annotations().get(Names.CLUSTER_SELECTOR_ANNOTATION));
        return wanted.is(HubTypes.CONFIG) && selectsAll
                ? Optional.of(patch.set("spec", wanted.object().path("spec")))
                : Optional.empty();
    }

    private static JsonNode resizedGroups(Manifest wanted, JsonNode stored) {
        JsonNode groups = stored.at("/spec/resourceGroups");
        JsonNode flavors = groups.at("/0/flavors");
        if (groups.size() != 1
                || flavors.size() != 1
                || !Json.text(flavors.at("/0/name")).equals(StarterQueue.FLAVOR)
                || flavors.at("/0/resources")
                        .valueStream()
                        .anyMatch(quota -> quota.has("borrowingLimit") || quota.has("lendingLimit"))) {
            throw new CommandException(
                    "ClusterQueue %s has flavors or limits that --resize would drop. Edit its quota with kubectl."
                            .formatted(wanted.key()));
        }
        return wanted.object().at("/spec/resourceGroups");
    }

    private static String quota(Manifest manifest) {
        return !manifest.is(HubTypes.CLUSTER_QUEUE)
                ? ""
                : manifest.object()
                        .at("/spec/resourceGroups/0/flavors/0/resources")
                        .valueStream()
                        .map(quota -> Json.text(quota.path("name")) + "=" + Json.text(quota.path("nominalQuota")))
                        .collect(joining(", ", ", with ", ""));
    }
}
