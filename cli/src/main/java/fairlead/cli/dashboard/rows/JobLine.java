package fairlead.cli.dashboard.rows;

import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.api.resources.PodRequests;
import fairlead.api.resources.Resources;
import fairlead.cli.client.JobSummary;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A Workload as one line in the list of jobs. The name and kind are its job's. */
record JobLine(
        String namespace,
        String name,
        String kind,
        String queue,
        String state,
        String cluster,
        String message,
        long created,
        long pods,
        Map<String, Double> requests) {

    static JobLine of(JsonNode workload) {
        JobSummary summary = JobSummary.of(workload);
        long pods = 0;
        Resources requests = Resources.NONE;
        for (JsonNode podSet : workload.at("/spec/podSets")) {
            int count = JobDetail.count(workload, podSet);
            pods += count;
            requests = requests.plus(PodRequests.of(podSet.at("/template/spec")).times(count));
        }
        return new JobLine(
                summary.workload().namespace(),
                summary.job().name(),
                summary.job().kind(),
                summary.queue(),
                summary.state().toString(),
                summary.cluster(),
                Text.oneLine(reason(summary, Conditions.of(workload.path("status")))),
                summary.created().toEpochMilli(),
                pods,
                Amounts.of(requests.with(Resources.PODS, 0)));
    }

    /** A job that is admitted may still be held up on its worker. */
    private static String reason(JobSummary summary, Conditions conditions) {
        return summary.state() == JobSummary.State.RUNNING && summary.message().isEmpty()
                ? conditions.message("WaitingForWorker")
                : summary.message();
    }
}
