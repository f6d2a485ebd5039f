package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.TestJob.job;

import fairlead.e2e.Slow;
import org.junit.jupiter.api.Test;

/** An admission that the hub answers with a server error, again and again. */
class FailingWritesIT extends Scenario {
    @Test
    @Slow
    void isReportedAndLeavesItsQuotaToTheNextJob() {
        tenant.open(1, "worker1");
        Submitted first = tenant.submit(job("first"));
        first.awaitRunning();
        Submitted stuck = tenant.submit(job("stuck"));
        // Its Service does not exist, so the API server fails each request that the webhook matches.
        tenant.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingWebhookConfiguration
                metadata: {name: NAME}
                webhooks:
                - name: broken.example.com
                  clientConfig: {service: {namespace: NAME, name: missing}}
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
                  rules: [{apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [workloads/status], operations: [UPDATE]}]
                  matchConditions:
                  - {name: admission, expression: "object.metadata.name.startsWith('job-stuck') && has(object.status.admission)"}
                """);
        afterwards(() -> fleet.hub().kubectl("delete", "validatingwebhookconfiguration", tenant.name));
        Submitted next = tenant.submit(job("next"));
        next.awaitWaiting("WaitingForQuota", "cpu");

        first.complete(1);

        stuck.awaitEvent("WriteFailing", "broken.example.com");
        next.awaitRunning();
        stuck.assertNowhere();
    }
}
