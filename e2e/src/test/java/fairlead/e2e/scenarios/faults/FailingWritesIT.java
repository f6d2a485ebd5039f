package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.TestJob.job;

import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.LongWait;
import org.junit.jupiter.api.Test;

/** An admission that the hub answers with a server error, again and again. */
class FailingWritesIT extends Scenario {
    @Test
    @LongWait
    void isReportedAndLeavesItsQuotaToTheNextJob() {
        tenant.open(1, "worker1");
        SubmittedJob first = tenant.submit(job("first"));
        first.awaitRunning();
        SubmittedJob stuck = tenant.submit(job("stuck"));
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
        SubmittedJob next = tenant.submit(job("next"));
        next.awaitWaiting("WaitingForQuota", "cpu");

        first.complete(1);

        stuck.awaitEvent("WriteFailing", "broken.example.com");
        next.awaitRunning();
        stuck.assertNowhere();
    }
}
