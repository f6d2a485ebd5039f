package fairlead.cli.command.jobs;

import static java.util.stream.Collectors.joining;

import fairlead.api.Json;
import fairlead.api.inspect.Explanation;
import fairlead.api.inspect.Explanation.Finding;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.JobName;
import fairlead.cli.output.Terminal;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An explanation for people. {@code wide} adds the reasons, which are for searching and for scripts. */
record ExplanationText(Explanation explanation, boolean wide) {
    void print(PrintWriter out) {
        Explanation.Job job = explanation.job();
        JobName name = new JobName(ResourceType.groupOf(job.apiVersion()), job.kind(), job.name());
        field(out, "Job", name + " in namespace " + job.namespace());
        field(out, "Workload", wide && !job.workload().isEmpty() ? job.workload() : null);
        field(
                out,
                "State",
                Json.MAPPER.convertValue(explanation.state(), String.class)
                        + (wide ? " (" + explanation.summary().reason() + ")" : ""));
        field(out, "Why", explanation.summary().message());
        field(out, "Queue", explanation.queue() == null ? null : queue(explanation.queue()));
        Explanation.Attempts attempts = explanation.attempts();
        field(out, "Attempts", job.workload().isEmpty() ? null : attempts(attempts));
        field(out, "Last stop", attempts.lastEviction());
        field(out, "Pod failure", attempts.podFailure());
        explanation.warnings().forEach(warning -> field(out, "Warning", warning));

        List<List<String>> rows = new ArrayList<>();
        if (explanation.quota() != null) {
            rows.add(row("quota", explanation.quota()));
        }
        explanation.checks().forEach(check -> rows.add(row("check", check)));
        explanation.clusters().forEach(cluster -> rows.add(row("cluster", cluster)));
        if (!rows.isEmpty()) {
            out.println();
            Terminal.printTable(out, columns("NEED", "MET", "REASON", "DETAIL"), rows);
        }
    }

    private List<String> row(String what, Finding finding) {
        String verdict = switch (finding.verdict()) {
            case YES -> "yes";
            case NOT_NOW -> "not now";
            case NO -> "no";
        };
        return columns(what + " " + finding.name(), verdict, finding.reason(), finding.message());
    }

    private List<String> columns(String need, String met, String reason, String detail) {
        return wide ? List.of(need, met, reason, detail) : List.of(need, met, detail);
    }

    private static String queue(Explanation.Queue queue) {
        return queue.localQueue()
                + (queue.clusterQueue().isEmpty() ? "" : ", of ClusterQueue " + queue.clusterQueue())
                + ", priority " + queue.priority()
                + (queue.position() == null ? "" : ", place %d of %d".formatted(queue.position() + 1, queue.pending()));
    }

    private static String attempts(Explanation.Attempts attempts) {
        String ends = attempts.evictions().stream()
                .map(eviction -> eviction.count() + " " + eviction.reason())
                .collect(joining(", "));
        return attempts.started() + (ends.isEmpty() ? "" : " (stopped: " + ends + ")");
    }

    private static void field(PrintWriter out, String label, @Nullable String value) {
        if (value != null && !value.isEmpty()) {
            out.println("%-13s %s".formatted(label + ":", Terminal.safe(value)));
        }
    }
}
