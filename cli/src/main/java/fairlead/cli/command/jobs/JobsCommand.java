package fairlead.cli.command.jobs;

import static fairlead.cli.output.Terminal.orNone;
import static java.util.Comparator.comparing;

import fairlead.api.Json;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.JobName;
import fairlead.cli.client.JobSummary;
import fairlead.cli.client.Types;
import fairlead.cli.command.ListOptions;
import fairlead.cli.command.ListOptions.Column;
import fairlead.cli.command.Subcommand;
import fairlead.cli.output.Terminal;
import fairlead.runtime.kube.ApiPath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "jobs", description = "Lists the queued jobs: where each runs, or its place in line and why it waits.")
public final class JobsCommand extends Subcommand implements Runnable {
    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Look in every namespace.")
    private boolean allNamespaces;

    @Option(names = "--queue", paramLabel = "NAME", description = "Only those of this LocalQueue.")
    private String queue = "";

    @Option(names = "--cluster", paramLabel = "NAME", description = "Only those on this cluster.")
    private String cluster = "";

    @Option(
            names = "--state",
            paramLabel = "STATE",
            split = ",",
            description = "Only those that are waiting, running, stopping, succeeded or failed.")
    private List<JobSummary.State> states = new ArrayList<>();

    @Mixin
    private final ListOptions options = new ListOptions();

    @Override
    public void run() {
        String namespace = allNamespaces ? "" : invocation.namespace();
        List<JobSummary> jobs = new ArrayList<>();
        Set<ResourceType> kinds = new HashSet<>();
        invocation.hub().forEach(ApiPath.of(Types.WORKLOAD).in(namespace), workload -> {
            JobSummary job = JobSummary.of(workload);
            if (isWanted(job)) {
                jobs.add(job);
                kinds.add(kindOf(workload, job.job()));
            }
        });
        if (!options.selector.isEmpty()) {
            Set<String> selected = selectedUids(namespace, kinds);
            jobs.removeIf(job -> !selected.contains(job.jobUid()));
        }
        jobs.sort(comparing((JobSummary job) -> job.workload().namespace())
                .thenComparing(job -> job.job().name()));
        var places = new QueuePositions(invocation.hub(), jobs);
        options.print(invocation, jobs, columns(places), job -> data(job, places), nothingFound(namespace));
        if (options.isWide() && !places.whyMissing().isEmpty()) {
            invocation.warn("places in line are missing: " + places.whyMissing());
        }
    }

    private boolean isWanted(JobSummary job) {
        return (queue.isEmpty() || queue.equals(job.queue()))
                && (cluster.isEmpty() || cluster.equals(job.cluster()))
                && (states.isEmpty() || states.contains(job.state()));
    }

    /** The job's type without its plural, which only discovery knows. */
    private static ResourceType kindOf(JsonNode workload, JobName job) {
        JsonNode owner = Meta.controllerOf(workload);
        String version = owner.isMissingNode()
                ? Types.WORKLOAD.version()
                : Json.text(owner.path("apiVersion")).replaceFirst(".*/", "");
        return new ResourceType(job.group(), version, "", job.kind());
    }

    /** The selector is applied to the jobs, because a Workload does not inherit its job's labels. */
    private Set<String> selectedUids(String namespace, Set<ResourceType> kinds) {
        Set<String> uids = new HashSet<>();
        for (ResourceType kind : kinds) {
            invocation.hub().served(kind.group(), kind.version()).stream()
                    .filter(type -> type.kind().equals(kind.kind()))
                    .forEach(type -> invocation
                            .hub()
                            .forEachMetadata(
                                    options.select(ApiPath.of(type).in(namespace)),
                                    job -> uids.add(Json.text(job.at("/metadata/uid")))));
        }
        return uids;
    }

    private String nothingFound(String namespace) {
        return allNamespaces
                ? "No jobs found."
                : "No jobs found in namespace %s. Add -A to look in all of them.".formatted(namespace);
    }

    private List<Column<JobSummary>> columns(QueuePositions places) {
        Instant now = invocation.clock().instant();
        return List.of(
                Column.of("NAMESPACE", job -> job.workload().namespace()),
                Column.of("NAME", job -> job.job().name()),
                Column.of("KIND", job -> job.job().kind()),
                Column.of("QUEUE", job -> orNone(job.queue())),
                Column.of("STATE", job -> job.state().toString()),
                Column.of("CLUSTER", job -> orNone(job.cluster())),
                Column.of("AGE", job -> Terminal.age(Duration.between(job.created(), now))),
                Column.wide("PLACE", job -> orNone(place(places.of(job), "", ""))),
                Column.wide("PRIORITY", job -> String.valueOf(job.priority())),
                Column.wide("ATTEMPT", job -> String.valueOf(job.attempt())),
                Column.wide("WORKLOAD", job -> job.workload().name()),
                Column.of("MESSAGE", job -> place(places.of(job), "#", " in line. ") + job.message()));
    }

    private static String place(OptionalInt place, String before, String after) {
        return place.isPresent() ? before + place.getAsInt() + after : "";
    }

    private static JsonNode data(JobSummary job, QueuePositions places) {
        ObjectNode data = Json.object()
                .put("namespace", job.workload().namespace())
                .put("name", job.job().name())
                .put("group", job.job().group())
                .put("kind", job.job().kind())
                .put("workload", job.workload().name())
                .put("queue", job.queue())
                .put("state", job.state().toString())
                .put("cluster", job.cluster())
                .put("priority", job.priority())
                .put("attempt", job.attempt())
                .put("created", job.created().toString())
                .put("message", job.message());
        places.of(job).ifPresent(place -> data.put("place", place));
        return data;
    }
}
