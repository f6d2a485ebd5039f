package fairlead.agent.logs;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.logs.LogEnd;
import fairlead.api.logs.LogPlan;
import fairlead.api.logs.LogPod;
import fairlead.api.logs.LogSource;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.StreamedResponse;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/** A log stream's client for the worker. It can read only the pods of one attempt of this hub. */
record PodLogClient(KubeClient kube, String namespace, Attempt attempt, String origin) {
    /** Why the pods could not be listed, or a log could not be read. */
    static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final String reason;

        Fault(String reason, String message) {
            super(message);
            this.reason = reason;
        }

        static Problem of(Throwable failure, Object subject) {
            return failure instanceof Fault fault
                    ? new Problem(fault.reason, String.valueOf(fault.getMessage()))
                    : LogPlan.brokeOff(subject, failure);
        }
    }

    Future<List<LogPod>> list() {
        return kube.send(Request.list(ResourceType.POD, namespace, attempt.labels(origin)))
                .map(this::attemptPods);
    }

    Future<StreamedResponse> open(LogSource source) {
        return kube.download(pods().named(source.pod())
                        .sub("log")
                        .with(source.parameters())
                        .toString())
                .compose(download -> (download.code() == 200 ? confirm(source) : refusal(source, download))
                        .onFailure(failure -> download.cancel())
                        .map(download));
    }

    /** A log is asked for by the pod's name alone, which another job's pod may have taken since the list. */
    private Future<Void> confirm(LogSource source) {
        return kube.discover(pods().with("fieldSelector", "metadata.name=" + source.pod())
                        .toString())
                .map(this::attemptPods)
                .compose(pods -> pods.stream().anyMatch(pod -> pod.uid().equals(source.podUid()))
                        ? Future.succeededFuture()
                        : Future.failedFuture(gone(source)));
    }

    private ApiPath pods() {
        return ApiPath.of(ResourceType.POD).in(namespace);
    }

    private List<LogPod> attemptPods(Reply reply) {
        if (!(reply instanceof Reply.Ok ok)) {
            throw new Fault(LogEnd.BROKEN.reason(), "The agent cannot list the job's pods: " + reply.error());
        }
        return ok.body()
                .path("items")
                .valueStream()
                .filter(pod -> Attempt.of(Meta.of(pod).labels(), origin).equals(Optional.of(attempt)))
                .map(LogPod::parse)
                .toList();
    }

    private static Future<Void> refusal(LogSource source, StreamedResponse download) {
        return download.read().map(body -> {
            String cause = body.map(PodLogClient::message).orElse("HTTP " + download.code());
            // The API server passes on a kubelet's own 403, which no role of the agent's would mend.
            if (download.code() == 403 && cause.contains("pods/log")) {
                throw new Fault(
                        LogEnd.FORBIDDEN.reason(),
                        "Fairlead's account on the worker may not get pods/log. The worker's owner can grant that,"
                                + " as in deploy/agent-rbac.yaml.");
            }
            throw download.code() == 404
                    ? gone(source)
                    : new Fault("Refused", "The worker does not give the log of %s: %s".formatted(source, cause));
        });
    }

    private static String message(Buffer status) {
        try {
            return Json.text(Json.MAPPER.readTree(status.getBytes()).path("message"));
        } catch (JacksonException notFromAnApiServer) {
            return "an answer without an API status";
        }
    }

    private static Fault gone(LogSource source) {
        Problem why = LogPlan.gone(source);
        return new Fault(why.reason(), why.message());
    }
}
