package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.time.Instant;

/** Plays the controller of an admission check that a tenant's queue has besides the one that dispatches. */
record OtherCheck(Tenant tenant, String name) {
    /** Returns once the queue is active with it. */
    static OtherCheck addTo(Tenant tenant) {
        var check = new OtherCheck(tenant, tenant.name + "-budget");
        tenant.createAll(
                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: NAME-budget}, spec: {controllerName: example.com/budget}}");
        tenant.editQueue("{admissionChecksStrategy: {admissionChecks: [{name: NAME}, {name: NAME-budget}]}}");
        eventually(() -> assertThat(Conditions.of(tenant.clusterQueueStatus()).message("Active"))
                .contains(check.name));
        check.patchStatus("admissioncheck/" + check.name, "merge", """
                {status: {conditions: [{type: Active, status: "True", reason: Active, message: "", lastTransitionTime: "%s"}]}}
                """.formatted(Conditions.timestamp(Instant.now())));
        eventually(() -> assertThat(Conditions.of(tenant.clusterQueueStatus()).isTrue("Active"))
                .isTrue());
        return check;
    }

    /** Waits until the job has quota and is held up by this check. */
    void awaitAsked(Queued job) {
        eventually(() -> {
            Conditions conditions = job.conditions();
            assertThat(conditions.isTrue("QuotaReserved"))
                    .as("%s", job.workload().path("status"))
                    .isTrue();
            assertThat(conditions.reason("Admitted")).isEqualTo("UnsatisfiedAdmissionChecks");
            assertThat(conditions.message("Admitted")).contains(name);
        });
    }

    /** Takes more fields of the answer as YAML, such as {@code message: over budget}. */
    void answer(Queued job, String state, String fields) {
        int index = job.workload()
                .at("/status/admissionChecks")
                .valueStream()
                .map(check -> Json.text(check.path("name")))
                .toList()
                .indexOf(name);
        patchStatus("workload/" + job.workloadName(), "json", """
                - op: replace
                  path: /status/admissionChecks/%d
                  value: {name: %s, state: %s, lastTransitionTime: "%s", %s}
                """.formatted(
                        index, name, state, Conditions.timestamp(Instant.now()), fields));
    }

    private void patchStatus(String object, String type, String yaml) {
        tenant.kubectl("patch", object, "--subresource=status", "--type=" + type, "--patch=" + Manifest.parse(yaml));
    }
}
